find_package(GTest REQUIRED)

# Test code gains nothing from optimisation, and compiles in half the time without it.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_library(skymodel_test_support STATIC support/files.cpp)
target_link_libraries(skymodel_test_support PUBLIC skymodel_core GTest::gmock GTest::gtest)

# skymodel_add_test(NAME SOURCES file... LIBRARIES target... [EXCEPT filter] [TOGETHER filter])
# builds and registers test-NAME. Tests that take less time than starting a process run TOGETHER.
function(skymodel_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT;TOGETHER" "SOURCES;LIBRARIES")
  set(except "${arg_EXCEPT}:${arg_TOGETHER}")
  # Sanitizers have nothing to say of rounding, and would make these take minutes.
  if(SKYMODEL_SANITIZE)
    string(APPEND except ":*/Rounding.*:*NearlyCoinciding*")
  endif()
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE ${arg_LIBRARIES} skymodel_test_support
                                             GTest::gtest_main)
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(test-${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       TEST_FILTER "-${except}" NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
  if(arg_TOGETHER)
    add_test(NAME ${name}-short-tests COMMAND test-${name} --gtest_filter=${arg_TOGETHER})
  endif()
endfunction()
include(GoogleTest)

add_subdirectory(model)
add_subdirectory(compute)
add_subdirectory(cuda)
add_subdirectory(pipeline)
if(SKYMODEL_BUILD_PYTHON)
  add_subdirectory(python)
endif()

# tests/installed builds these against the installed package. This target is for the linter.
file(GLOB users ../examples/*.c ../examples/*.cpp installed/*.c)
add_library(skymodel_users OBJECT EXCLUDE_FROM_ALL ${users})
set_target_properties(skymodel_users PROPERTIES UNITY_BUILD OFF)
target_include_directories(skymodel_users PRIVATE ../include)
