# For rattler-build, through `scripts/package conda`, which fetches the last two sources.
package:
  name: skymodel
  version: ${{ env.get("SKYMODEL_VERSION") }}

source:
  - path: ../..
  - path: ../../build/conda/pyerfa-2.0.1.5
    target_directory: build/pyerfa
    use_gitignore: false
  - path: ../../build/conda/nanobind
    target_directory: build/nanobind
    use_gitignore: false

build:
  script:
    # The linker looks there, and nothing there goes into the package.
    - packaging/conda/install-erfa build/pyerfa $CONDA_BUILD_SYSROOT/usr
    - export PKG_CONFIG_PATH=$CONDA_BUILD_SYSROOT/usr/lib/pkgconfig:$PREFIX/lib/pkgconfig
    # The same GPUs as the wheel, which are fewer than conda-forge's.
    - unset CUDAARCHS
    - export PYTHONPATH=$PWD/build/nanobind
    - >-
      cmake -S . -B build/cmake -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH=$PREFIX
      -DPython_EXECUTABLE=$PYTHON -DSKYMODEL_BUILD_PYTHON=ON -DSKYMODEL_BUILD_TESTS=OFF
      -DSKYMODEL_BUILD_BENCH=OFF -DSKYMODEL_CASACORE=ON -DSKYMODEL_CUDA=REQUIRED -DSKYMODEL_MPI=OFF
      ${{ env.get("SKYMODEL_CMAKE_ARGS", default="") }}
    - cmake --build build/cmake
    - cmake --install build/cmake --strip
    - cmake --install build/cmake --strip --component python --prefix $SP_DIR

requirements:
  build:
    - cmake
    - cuda-nvcc 12.9.*
    - gxx_linux-64 12.*
    - ninja
    - pkg-config
    - sysroot_linux-64 2.28.*
  host:
    - casacore
    - cfitsio
    - cli11
    - cuda-cudart-static
    - cuda-version 12.9.*
    - eigen
    - fftw
    - fmt
    - font-ttf-dejavu-sans-mono
    - freetype
    - hdf5
    - healpix_cxx 3.83.*
    - libcufft-dev
    - liblzf
    - libpng
    - nlohmann_json
    - pugixml
    - python 3.13.*
    - yaml
    - zlib
  run:
    - casacore
    - numpy >=1.24
    - python
  # cuFFT is loaded only when a GPU needs it.
  run_constraints:
    - libcufft 11.*
  ignore_run_exports:
    by_name: [cuda-cudart, cuda-version, libcufft]

tests:
  - python:
      imports: [skymodel]
      pip_check: false
  - script:
      - skymodel simulate -o obs.ms --output-format ms --model data/model.cc
      - skymodel subtract obs.ms data/model.cc --verify --strict
    files:
      source: [data/model.cc]

about:
  summary: Predict radio-interferometer visibilities from a sky model, and subtract them
  description: The source is BSD-3-Clause. The licences of FFTW, HEALPix and casacore apply to the binaries too.
  license: BSD-3-Clause AND GPL-2.0-or-later AND LGPL-2.0-or-later
  license_file: [LICENSE, build/pyerfa/liberfa/erfa/LICENSE]
