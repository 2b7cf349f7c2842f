# Code that this build leaves out still has a target, so that it can be linted.

# The host side includes no CUDA header, so the tests link these very objects with their emulation.
add_library(skymodel_cuda_host OBJECT EXCLUDE_FROM_ALL
  air/air.cpp
  delay/delay.cpp
  direct/direct.cpp
  grid/adjoint.cpp
  grid/grid.cpp
  grid/uvw_grid.cpp
  executor.cpp
  jones/jones_sum.cpp
  jones/table_buffer.cpp
  shared_gpu.cpp
  streams/chunking.cpp
  streams/streamed_engine.cpp
  streams/transfer.cpp
  streams/workspace.cpp
  terms/layer_tables.cpp)
target_link_libraries(skymodel_cuda_host PRIVATE skymodel_core OpenMP::OpenMP_CXX)

add_library(skymodel_cuda_absent OBJECT EXCLUDE_FROM_ALL absent.cpp)
target_link_libraries(skymodel_cuda_absent PRIVATE skymodel_core)

add_library(skymodel_cuda STATIC)
target_link_libraries(skymodel_cuda PUBLIC skymodel_core)
if(SKYMODEL_HAVE_CUDA)
  target_sources(skymodel_cuda PRIVATE runtime/fft.cpp runtime/runtime.cpp $<TARGET_OBJECTS:skymodel_cuda_host>)
  skymodel_add_kernels(skymodel_cuda kernels.cu)
  target_link_libraries(skymodel_cuda PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(skymodel_cuda PRIVATE $<TARGET_OBJECTS:skymodel_cuda_absent>)
endif()
