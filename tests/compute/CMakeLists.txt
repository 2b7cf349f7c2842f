# What every engine must pass. A test program links this, and defines fast_variants().
add_library(skymodel_engine_tests OBJECT accuracy_test.cpp engines.cpp equation_test.cpp)
target_link_libraries(skymodel_engine_tests PUBLIC skymodel_cpu skymodel_test_support)

skymodel_add_test(compute SOURCES cpu_variants.cpp predictor_test.cpp simd_test.cpp
                  LIBRARIES skymodel_engine_tests skymodel)
