# shellcheck shell=bash
# What the other scripts share. Source it from the top of the repository.

source scripts/conda.sh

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
# The same, beyond packaging/conda/environment.yml.
conda_test_packages=(
  ccache cereal 'fftw=*=mpi_openmpi*' gfortran gmock gtest lld openmpi procps-ng strace time
)
clang_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)
python_packages=(
  dask dask-ms 'ducc0==0.*' 'everybeam==0.9.*; platform_machine=="x86_64"' hdf5plugin
  'mwa_hyperbeam==0.10.*; python_version<"3.13"'
  'mypy==1.18.*' 'nanobind>=3.1,<4' 'numpy==2.3.*' pillow pyerfa
  pytest pytest-xdist python-casacore 'pyuvdata==3.2.*' 'ruff==0.14.*' 'stimela==2.1.*'
)

die() {
  echo "$*" >&2
  exit 1
}

without_root='To do without root, put micromamba, mamba or conda on the PATH, and run this again.'

missing_packages() {
  local package
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      echo "$package"
  done
}

# Installs those of the named Debian packages that are missing, saying so first.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs the equivalents of: $*"
    command -v cmake >/dev/null || die "There is no cmake. $without_root"
    echo "$without_root"
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0

  echo "Installing these packages with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq || die "apt-get did not run. $without_root"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# provide build|test: gets that job's packages from wherever SKYMODEL_PACKAGES says, which is apt,
# conda or none. Without it, conda serves all but root on Debian, and those who lack nothing.
provide() {
  local debian=("${build_packages[@]}") extra=() from=${SKYMODEL_PACKAGES:-}
  [[ $1 == build ]] || debian+=("${test_packages[@]}") extra=("${conda_test_packages[@]}")
  if [[ -z $from ]]; then
    from=apt
    if [[ -n $(conda_program) && -n $(missing_packages "${debian[@]}") ]]; then
      ((EUID == 0)) && grep -qsx ID=debian /etc/os-release || from=conda
    fi
  fi
  case $from in
    apt) install_packages "${debian[@]}" ;;
    conda) use_conda "build/conda/$1" "${extra[@]}" ;;
    none) ;;
    *) die "SKYMODEL_PACKAGES is $from. It must be apt, conda or none." ;;
  esac
}

# The Python that runs the tests, with the programs that they compare against.
python=build/venv/bin/python
base_python=$(command -v /usr/bin/python3 || echo python3)
install_python() {
  local installed=build/venv/packages.txt
  [[ -x $python && $(cat $installed 2>/dev/null) == "${python_packages[*]}" ]] && return
  echo "Installing the tests' Python packages into build/venv"
  [[ -x $python && -x build/venv/bin/pip ]] || "$base_python" -m venv build/venv
  $python -m pip install --quiet --no-compile "${python_packages[@]}"
  echo "${python_packages[*]}" >$installed
}

jobs_at_once() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"; }

# build FOLDER [CMAKE OPTION]...
build() {
  local folder=$1 generator=(-G Ninja)
  shift
  [[ -f $folder/CMakeCache.txt ]] && generator=()
  cmake -S . -B "$folder" "${generator[@]}" "$@"
  cmake --build "$folder" --parallel "$(jobs_at_once)"
}
