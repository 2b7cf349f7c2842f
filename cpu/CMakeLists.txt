pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
find_library(FFTW_THREADS_LIBRARY fftw3_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
find_library(FFTWF_THREADS_LIBRARY fftw3f_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)

add_library(skymodel_cpu STATIC
  adjoint.cpp
  bundles.cpp
  clusters.cpp
  delay.cpp
  direct.cpp
  factored.cpp
  fft.cpp
  grid.cpp
  isa.cpp
  lattice.cpp
  layered_engine.cpp
  long_fft.cpp
  pair_transform.cpp
  pixel_rows.cpp
  point_rows.cpp
  reference.cpp
  thinning.cpp)
target_link_libraries(skymodel_cpu PUBLIC skymodel_core PRIVATE OpenMP::OpenMP_CXX
                      ${FFTW_THREADS_LIBRARY} ${FFTWF_THREADS_LIBRARY} PkgConfig::FFTW)

# Builds the kernels for one instruction set, in a namespace of its name.
function(skymodel_add_isa isa)
  string(TOUPPER ${isa} upper)
  add_library(skymodel_${isa} OBJECT delay_kernel.cpp direct_kernel.cpp factored_kernel.cpp
                                     grid_kernel.cpp kernel_table.cpp sky_kernel.cpp)
  target_compile_definitions(skymodel_${isa} PRIVATE SKYMODEL_ISA=${isa} SKYMODEL_ISA_${upper})
  # Unoptimised, vector code is too slow to debug or sanitize anything with.
  target_compile_options(skymodel_${isa} PRIVATE ${ARGN} $<$<NOT:$<CONFIG:Release>>:-O1>)
  target_link_libraries(skymodel_${isa} PRIVATE skymodel_core)
  target_sources(skymodel_cpu PRIVATE $<TARGET_OBJECTS:skymodel_${isa}>)
endfunction()

skymodel_add_isa(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  skymodel_add_isa(avx2 -mavx2 -mfma)
  skymodel_add_isa(avx512 -mavx512f -mavx512dq -mfma)
endif()
