find_package(GTest REQUIRED)

# Test code gains nothing from optimisation, and compiles in half the time without it.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_library(skymodel_test_support STATIC support/files.cpp)
target_link_libraries(skymodel_test_support PUBLIC skymodel_core GTest::gmock GTest::gtest)

# skymodel_add_test(NAME SOURCES file... LIBRARIES target... [SLOW filter] [THREADS filter]
#                   [TOGETHER filter] [EXCEPT filter])
# builds and registers test-NAME. The labels are what scripts/test calls markers.
#   SLOW      labels these "slow", apart from those in THREADS and TOGETHER.
#   THREADS   labels these "threads", so that they run under ThreadSanitizer too.
#   TOGETHER  runs these as one, since each takes less time than starting a process.
#   EXCEPT    leaves these out.
function(skymodel_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT;SLOW;THREADS;TOGETHER" "SOURCES;LIBRARIES")
  add_executable(test-${name} ${arg_SOURCES})
  target_link_libraries(test-${name} PRIVATE ${arg_LIBRARIES} skymodel_test_support
                                             GTest::gtest_main)
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set_property(DIRECTORY PROPERTY LABELS ${folder})

  set(common DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
  set(except "${arg_EXCEPT}:${arg_TOGETHER}")
  foreach(label threads slow)
    string(TOUPPER ${label} keyword)
    if(arg_${keyword})
      gtest_discover_tests(test-${name} TEST_FILTER "${arg_${keyword}}-${except}" ${common}
                           LABELS ${label})
      string(APPEND except ":${arg_${keyword}}")
    endif()
  endforeach()
  gtest_discover_tests(test-${name} TEST_FILTER "-${except}" ${common})
  if(arg_TOGETHER)
    add_test(NAME "${name}:${arg_TOGETHER}" COMMAND test-${name} --gtest_filter=${arg_TOGETHER})
  endif()
endfunction()
include(GoogleTest)

add_subdirectory(air)
add_subdirectory(model)
add_subdirectory(compute)
add_subdirectory(cuda)
add_subdirectory(drawing)
add_subdirectory(pipeline)
add_subdirectory(readers)
add_subdirectory(stations)
add_subdirectory(solver)
if(SKYMODEL_MPI)
  add_subdirectory(mpi)
endif()
if(SKYMODEL_BUILD_PYTHON)
  add_subdirectory(python)
endif()

# tests/installed builds these against the installed package. This target is for the linter.
file(GLOB users ../examples/*.c ../examples/*.cpp installed/*.c)
add_library(skymodel_users OBJECT EXCLUDE_FROM_ALL ${users})
set_target_properties(skymodel_users PROPERTIES UNITY_BUILD OFF)
target_include_directories(skymodel_users PRIVATE ../include)
if(SKYMODEL_CASACORE)
  add_executable(skymodel_casacore_user EXCLUDE_FROM_ALL installed/casacore/main.cpp)
  set_target_properties(skymodel_casacore_user PROPERTIES UNITY_BUILD OFF CXX_STANDARD 17)
  target_include_directories(skymodel_casacore_user SYSTEM PRIVATE ${CASACORE_INCLUDE_DIR})
  target_link_libraries(skymodel_casacore_user PRIVATE skymodel::cxx17 ${CASACORE_CASA_LIBRARY})
endif()
