# Turns CUDA on if nvcc is there, and sets SKYMODEL_HAVE_CUDA.

set(SKYMODEL_CUDA ON CACHE STRING "Build the CUDA engine: ON (if nvcc is found), OFF or REQUIRED")
set(SKYMODEL_HAVE_CUDA OFF)

# A macro, so that it returns from this file.
macro(skymodel_do_without_cuda reason)
  if(SKYMODEL_CUDA MATCHES "^(REQUIRED|required)$")
    message(FATAL_ERROR "${reason}, but SKYMODEL_CUDA is REQUIRED. Put the nvcc of a full CUDA "
                        "toolkit, 12.2 or later, on the PATH or in CMAKE_CUDA_COMPILER.")
  endif()
  message(STATUS "${reason}: building for the CPU only")
  return()
endmacro()

if(NOT SKYMODEL_CUDA)
  skymodel_do_without_cuda("SKYMODEL_CUDA is off")
endif()

include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # So that the next configuration looks again.
  skymodel_do_without_cuda("No working nvcc was found")
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
set(nvcc_version ${CMAKE_MATCH_1})
if(NOT nvcc_version VERSION_GREATER_EQUAL 12.2)
  skymodel_do_without_cuda("nvcc is ${nvcc_release}, and 12.2 is needed")
endif()

# Machine code runs on later GPUs of the same major version. PTX covers the other GPUs, and the
# lowest version of it covers the most.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(architectures 75 80-real 86-real 90-real)
  if(nvcc_version VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures")
endif()
# Static, so that the program starts where there is no CUDA.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
# conda-forge's nvcc asks for GPUs that are too old to add doubles atomically.
list(FILTER CMAKE_CUDA_ARCHITECTURES EXCLUDE REGEX "^5[0-9](-|$)")
find_package(CUDAToolkit REQUIRED)
# Only its header is needed here: the library is loaded when it is first used.
if(NOT TARGET CUDA::cufft)
  skymodel_do_without_cuda("This CUDA toolkit has no cuFFT")
endif()
# CMake 3.25.1 does not know this flag of nvcc's.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(SKYMODEL_HAVE_CUDA ON)
message(STATUS "Building the CUDA engine for ${CMAKE_CUDA_ARCHITECTURES}")

# skymodel_add_kernels(TARGET file...) adds .cu files to a target.
function(skymodel_add_kernels target)
  # Unfused, as on the CPU, so that the emulation rounds as the GPU does.
  set(options --expt-relaxed-constexpr --fmad=false -lineinfo -Xfatbin=-compress-all)
  # Spills vary with the version of nvcc, and only a developer can do anything about them.
  if(SKYMODEL_WERROR OR NOT CMAKE_UNITY_BUILD)
    list(APPEND options -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  endif()
  if(SKYMODEL_WERROR)
    list(APPEND options -Xptxas=-v --Werror=all-warnings)
  endif()
  target_sources(${target} PRIVATE ${ARGN})
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
  target_link_libraries(${target} PRIVATE CUDA::cudart_static)
endfunction()
