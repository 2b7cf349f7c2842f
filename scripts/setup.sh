# shellcheck shell=bash
# What the other scripts share. Source it from the top of the repository.

build_packages=(
  g++ cmake ninja-build pkg-config
  casacore-dev fonts-dejavu-core libcereal-dev libcfitsio-dev libcli11-dev libeigen3-dev liberfa-dev
  libfftw3-dev libfftw3-mpi-dev libfmt-dev libfreetype-dev libhdf5-dev libhealpix-cxx-dev liblzf-dev
  libopenmpi-dev libpng-dev libpugixml-dev libyaml-dev nlohmann-json3-dev zlib1g-dev
)
test_packages=(
  ccache gfortran libgtest-dev libgmock-dev lld openmpi-bin procps python3-dev python3-venv strace time
  wsclean xz-utils
)
clang_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)
python_packages=(
  dask dask-ms 'ducc0==0.*' 'everybeam==0.9.*; platform_machine=="x86_64"' hdf5plugin 'mwa_hyperbeam==0.10.*'
  'mypy==1.18.*' 'nanobind>=3.1,<4' 'numpy==2.3.*' pillow pyerfa
  pytest pytest-xdist python-casacore 'pyuvdata==3.2.*' 'ruff==0.14.*' 'stimela==2.1.*'
)

die() {
  echo "$*" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing, saying so first.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing these packages with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. Install them as root, then run this again." >&2
      return 1
    fi
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The Python that runs the tests, with the programs that they compare against.
python=build/venv/bin/python
install_python() {
  local installed=build/venv/packages.txt
  [[ -x $python && $(cat $installed 2>/dev/null) == "${python_packages[*]}" ]] && return
  echo "Installing the tests' Python packages into build/venv"
  [[ -x $python && -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv build/venv
  $python -m pip install --quiet --no-compile "${python_packages[@]}"
  echo "${python_packages[*]}" >$installed
}

# build FOLDER [CMAKE OPTION]...
build() {
  local folder=$1 generator=(-G Ninja)
  shift
  [[ -f $folder/CMakeCache.txt ]] && generator=()
  cmake -S . -B "$folder" "${generator[@]}" "$@"
  cmake --build "$folder" --parallel "$(nproc)"
}
