add_library(skymodel_bench_gpu OBJECT EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(skymodel_bench_gpu PUBLIC skymodel_bench skymodel_cuda)

if(SKYMODEL_HAVE_CUDA)
  add_executable(bench-gpu)
  skymodel_add_kernels(bench-gpu memo_kernel.cu)
  target_link_libraries(bench-gpu PRIVATE skymodel_bench_gpu)
endif()
