# shellcheck shell=bash
# What the other scripts share. Source it from the top of the repository.

build_packages=(
  g++ cmake ninja-build pkg-config
  casacore-dev libcfitsio-dev libcli11-dev liberfa-dev libfftw3-dev libfftw3-mpi-dev libfmt-dev
  libhdf5-dev liblzf-dev libopenmpi-dev nlohmann-json3-dev zlib1g-dev
)
test_packages=(
  libgtest-dev libgmock-dev openmpi-bin procps python3-casacore python3-h5py python3-pytest strace time
)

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

# build FOLDER [CMAKE OPTION]...
build() {
  local folder=$1 generator=(-G Ninja)
  shift
  [[ -f $folder/CMakeCache.txt ]] && generator=()
  cmake -S . -B "$folder" "${generator[@]}" "$@"
  cmake --build "$folder" --parallel "$(nproc)"
}
