# shellcheck shell=bash
# Environments from conda-forge, which need no root. setup.sh sources this.

conda_program() {
  { command -v micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" || true; } | sed -n 1p
}

# make_environment FOLDER SPEC...: does nothing if the folder was made from the same specs.
make_environment() {
  local folder=$1 conda log
  shift
  [[ $(cat "$folder/specs.txt" 2>/dev/null) == "$*" ]] && return
  conda=$(conda_program)
  [[ -n $conda ]] || die "This needs micromamba, mamba or conda on the PATH."
  echo "Installing these packages from conda-forge into $folder: $*"
  rm -rf "$folder"
  # With --quiet, micromamba would not say why it failed.
  log=$("$conda" create --yes --prefix "$(realpath -m "$folder")" \
    --override-channels --channel conda-forge "$@" 2>&1) || die "$log"
  echo "$*" >"$folder/specs.txt"
}

# The specs of environment.yml, changed by the arguments: a spec replaces any of the same name,
# and -NAME leaves one out.
conda_specs() {
  local spec
  local -A specs
  while read -r spec; do
    if [[ $spec == -* ]]; then unset "specs[${spec#-}]"; else specs[${spec%%=*}]=$spec; fi
  done < <(sed -n '/^dependencies:/,$s/^  - \([^ ]*\).*/\1/p' packaging/conda/environment.yml &&
    for spec; do echo "$spec"; done)
  printf '%s\n' "${specs[@]}" | sort
}

# ERFA comes from the source archive of pyerfa, its makers' Python package.
erfa_source=build/conda/pyerfa-2.0.1.5
download_erfa() {
  [[ -d $erfa_source ]] && return
  echo "Downloading ERFA's source with pip"
  python3 -m pip download --quiet --no-deps --no-binary pyerfa --dest build/conda "pyerfa==${erfa_source##*-}"
  tar -xf $erfa_source.tar.gz -C build/conda
}

# use_conda FOLDER [CHANGE]...: makes the environment for a build, and enters it. It is not
# activated in conda's way, which would replace the build's flags.
use_conda() {
  local folder=$1 specs
  shift
  mapfile -t specs < <(conda_specs "$@")
  make_environment "$folder" "${specs[@]}"
  CONDA_PREFIX=$(realpath "$folder")
  export CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH PKG_CONFIG_LIBDIR=$CONDA_PREFIX/lib/pkgconfig \
    CMAKE_TOOLCHAIN_FILE=$PWD/packaging/conda/toolchain.cmake CC=gcc CXX=g++ CUDAHOSTCXX=g++
  unset CFLAGS CPPFLAGS CXXFLAGS LDFLAGS PKG_CONFIG_PATH
  base_python=python3
  if [[ ! -f $PKG_CONFIG_LIBDIR/erfa.pc ]]; then
    download_erfa
    packaging/conda/install-erfa $erfa_source "$folder"
  fi
}
