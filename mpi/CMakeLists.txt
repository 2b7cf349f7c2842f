set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET GLOBAL COMPONENTS CXX)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
# These have no pkg-config files.
find_library(FFTW_MPI_DOUBLE fftw3_mpi HINTS ${FFTW_fftw3_LIBDIR})
find_library(FFTW_MPI_FLOAT fftw3f_mpi HINTS ${FFTW_fftw3f_LIBDIR})

include(CMakeDependentOption)
cmake_dependent_option(SKYMODEL_MPI "Build skymodel-mpi" ON
                       "MPI_CXX_FOUND;FFTW_MPI_DOUBLE;FFTW_MPI_FLOAT" OFF)
set(SKYMODEL_MPI ${SKYMODEL_MPI} PARENT_SCOPE)
if(NOT SKYMODEL_MPI)
  message(STATUS "skymodel-mpi will not be built; it needs MPI and FFTW-MPI")
  return()
endif()

add_library(skymodel_fftw_mpi INTERFACE)
target_link_libraries(skymodel_fftw_mpi INTERFACE ${FFTW_MPI_DOUBLE} ${FFTW_MPI_FLOAT}
                                                  PkgConfig::FFTW MPI::MPI_CXX)

add_executable(skymodel-mpi main.cpp transpose.cpp watch.cpp world.cpp)
target_link_libraries(skymodel-mpi PRIVATE skymodel_cli skymodel_fftw_mpi OpenMP::OpenMP_CXX
                                           Threads::Threads)
target_compile_options(skymodel-mpi PRIVATE -O0)
install(TARGETS skymodel-mpi)
