# The package again, with emulated GPUs.
skymodel_add_module(test-python-emulated ${CMAKE_CURRENT_BINARY_DIR})
target_sources(test-python-emulated PRIVATE gpu.cpp)
target_link_libraries(test-python-emulated PRIVATE skymodel_emulation skymodel_cuda_host)
