# The same tests run on the emulation and on a real GPU.
add_library(skymodel_cuda_tests OBJECT engine_test.cpp jones_tables_test.cpp layered_test.cpp
                                       untidy_test.cpp problems.cpp)
target_link_libraries(skymodel_cuda_tests PUBLIC skymodel_test_support)

add_library(skymodel_emulation OBJECT
  emulation/cufft.cpp
  emulation/fiber.cpp
  emulation/kernels.cpp
  emulation/math.cpp
  emulation/memory.cpp
  emulation/runtime.cpp
  emulation/threads.cpp
  ${PROJECT_SOURCE_DIR}/cuda/runtime/fft.cpp
  ${PROJECT_SOURCE_DIR}/cuda/runtime/runtime.cpp)
target_include_directories(skymodel_emulation PUBLIC emulation)
target_compile_options(skymodel_emulation PRIVATE -O1 -Wno-unknown-pragmas)
target_link_libraries(skymodel_emulation PUBLIC skymodel_cpu)

# These are about the direct sum's batches, or are the same for every method.
set(filter "*AMillionComponents/emulated_*:*FloatKernels*NearlyCoinciding*/emulated_*")
string(APPEND filter ":*RefuseABlock*/emulated_*:*PredictorUsesForCuda/emulated_*")
if(SKYMODEL_SANITIZE)
  # These are about rounding or sheer size, and sanitized would take many times as long as the rest.
  string(APPEND filter ":*AMillionComponents*:*NearlyCoinciding*:*MoreSourcesThanOneLaunch*"
                       ":*FloatKernels*/emulated_*:*Accuracy*/emulated_*:*AnyLayout*/emulated_*"
                       ":FailingGpu.*Replaced*:FailingGpu.OfOneRank*:*TheCommandKeeps*"
                       ":WithJones.Serve*:WithJones.*Random*:WithJones.*Pixel*")
endif()

# Objects come before libraries, so the planner in skymodel::io finds the emulated GPUs.
skymodel_add_test(emulated-cuda SOURCES emulated_air_test.cpp emulated_filling_test.cpp
                                      emulated_jones_test.cpp emulated_methods_test.cpp
                                      emulated_test.cpp emulated_trust_test.cpp
                  SLOW "*" EXCEPT "${filter}" TOGETHER "*/Equation.*:*/ClosedForms.*"
                  LIBRARIES skymodel_cuda_tests skymodel_engine_tests skymodel_emulation
                            skymodel_cuda_host skymodel_air skymodel_commands)
target_compile_definitions(test-emulated-cuda PRIVATE
                           SKYMODEL_HAS_CASACORE=$<BOOL:${SKYMODEL_CASACORE}>)

add_library(skymodel_gpu_variants OBJECT EXCLUDE_FROM_ALL gpu_variants.cpp)
target_link_libraries(skymodel_gpu_variants PUBLIC skymodel_test_support skymodel_cuda)
if(SKYMODEL_HAVE_CUDA)
  skymodel_add_test(gpu SLOW "*" LIBRARIES skymodel_gpu_variants skymodel_cuda_tests
                                           skymodel_engine_tests skymodel)
endif()
