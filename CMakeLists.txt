cmake_minimum_required(VERSION 3.25)
# C is enabled for FindHDF5.
project(skymodel VERSION 0.1.0 LANGUAGES C CXX)

option(SKYMODEL_BUILD_TESTS "Build the test suite" ${PROJECT_IS_TOP_LEVEL})
option(SKYMODEL_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SKYMODEL_WERROR "Treat compiler warnings as errors" OFF)
option(SKYMODEL_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

include(cmake/Settings.cmake)
include(cmake/Cuda.cmake)

find_package(fmt 9 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_subdirectory(core)
add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(engine)
add_subdirectory(io)
add_subdirectory(pipeline)
add_subdirectory(cli)

if(SKYMODEL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SKYMODEL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
