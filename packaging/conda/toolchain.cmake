# Takes every library from the conda environment or its compiler, and none from the system.
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
set(lib $ENV{CONDA_PREFIX}/lib)
foreach(kind EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-L${lib} -Wl,-rpath,${lib} -Wl,-rpath-link,${lib}")
endforeach()
# HDF5's flags there define _FORTIFY_SOURCE, of which glibc warns in every unoptimised file. And
# Clang does not look there for its own omp.h.
set(CMAKE_CXX_FLAGS_INIT "-Wno-cpp -idirafter $ENV{CONDA_PREFIX}/include")
