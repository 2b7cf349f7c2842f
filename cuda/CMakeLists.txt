# Code that this build leaves out still has a target, so that it can be linted.

# The host side includes no CUDA header, so the tests link these very objects with their emulation.
add_library(skymodel_cuda_host OBJECT EXCLUDE_FROM_ALL
  adjoint.cpp
  cutting.cpp
  delay.cpp
  direct.cpp
  grid.cpp
  known_answer.cpp
  lattice.cpp
  layers.cpp
  mixture.cpp
  streamed_engine.cpp
  transfer.cpp
  workspace.cpp)
target_link_libraries(skymodel_cuda_host PRIVATE skymodel_core OpenMP::OpenMP_CXX)

add_library(skymodel_cuda_absent OBJECT EXCLUDE_FROM_ALL absent.cpp)
target_link_libraries(skymodel_cuda_absent PRIVATE skymodel_core)

add_library(skymodel_cuda STATIC)
target_link_libraries(skymodel_cuda PUBLIC skymodel_core)
if(SKYMODEL_HAVE_CUDA)
  target_sources(skymodel_cuda PRIVATE fft.cpp runtime.cpp $<TARGET_OBJECTS:skymodel_cuda_host>)
  skymodel_add_kernels(skymodel_cuda kernels/all.cu)
  target_link_libraries(skymodel_cuda PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(skymodel_cuda PRIVATE $<TARGET_OBJECTS:skymodel_cuda_absent>)
endif()
