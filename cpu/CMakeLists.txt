pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
find_library(FFTW_THREADS_LIBRARY fftw3_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
find_library(FFTWF_THREADS_LIBRARY fftw3f_threads HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)

add_library(skymodel_cpu STATIC
  air/kernel.cpp
  air/reference.cpp
  correlations.cpp
  delay/comb.cpp
  delay/delay.cpp
  direct/direct.cpp
  executor.cpp
  facets/facet_gains.cpp
  facets/node_sum.cpp
  facets/products.cpp
  factored/factored.cpp
  fft.cpp
  grid/adjoint.cpp
  grid/gaussian_rows.cpp
  grid/grid.cpp
  grid/pair_transform.cpp
  grid/pixel_rows.cpp
  grid/point_rows.cpp
  grid/uvw_grid.cpp
  isa.cpp
  jones/jones_sum.cpp
  layered_sum.cpp
  packed_sources.cpp
  reference.cpp
  reference_component.cpp
  reference_jones.cpp
  work.cpp)
target_link_libraries(skymodel_cpu PUBLIC skymodel_core PRIVATE OpenMP::OpenMP_CXX
                      ${FFTW_THREADS_LIBRARY} ${FFTWF_THREADS_LIBRARY} PkgConfig::FFTW)
# The first lets the compiler turn a choice between numbers into vector code. Without the second, a
# debug build would simulate air more slowly than it moves.
set_property(SOURCE air/kernel.cpp
             PROPERTY COMPILE_OPTIONS -fno-trapping-math $<$<NOT:$<CONFIG:Release>>:-O1>)

# Builds the kernels for one instruction set, in a namespace of its name.
function(skymodel_add_isa isa)
  string(TOUPPER ${isa} upper)
  add_library(skymodel_${isa} OBJECT delay/kernel.cpp direct/kernel.cpp factored/kernel.cpp
                                     grid/degrid_kernel.cpp grid/sky_kernel.cpp jones/kernel.cpp
                                     facets/kernel.cpp kernel_table.cpp)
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
