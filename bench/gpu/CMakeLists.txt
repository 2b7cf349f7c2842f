add_library(skymodel_bench_gpu OBJECT EXCLUDE_FROM_ALL contest.cpp main.cpp)
target_link_libraries(skymodel_bench_gpu PUBLIC skymodel_bench skymodel_cuda)

if(SKYMODEL_HAVE_CUDA)
  add_executable(bench-gpu)
  skymodel_add_kernels(bench-gpu memo_kernel.cu)
  target_link_libraries(bench-gpu PRIVATE skymodel_bench_gpu)
endif()

# So that a fault in the benchmark itself does not cost a run on a GPU.
if(SKYMODEL_BUILD_TESTS AND SKYMODEL_CASACORE AND NOT SKYMODEL_SANITIZE)
  add_executable(test-emulated-bench)
  set_target_properties(test-emulated-bench PROPERTIES LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(test-emulated-bench PRIVATE skymodel_bench_gpu skymodel_emulation
                                                    skymodel_cuda_host)
  add_test(NAME TheGpuBenchmarkRunsOnTheEmulation COMMAND test-emulated-bench --tiny)
  set_tests_properties(TheGpuBenchmarkRunsOnTheEmulation PROPERTIES LABELS "cuda;slow")
endif()
