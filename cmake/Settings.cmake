# Compiler settings that every target shares.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Programs find the libraries that they were linked with, whether built or installed. Were the two
# paths to differ, CMake would pad the first with an empty entry, which means the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
option(CMAKE_INSTALL_RPATH_USE_LINK_PATH "Record the folders of linked libraries in programs" ON)

# Most of the time goes on library headers, so each target is compiled as one file. File-local
# names must therefore be unique within a target.
option(CMAKE_UNITY_BUILD "Compile each target's sources together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# Only the fused multiply-adds that the source asks for, so that results don't vary by compiler.
set(cxx_options -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                -Wno-sign-conversion)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # It reports one inside libstdc++ 12's stable_sort.
  list(APPEND cxx_options -Wno-deprecated-declarations)
endif()
if(SKYMODEL_WERROR)
  list(APPEND cxx_options -Werror)
  add_link_options(LINKER:--fatal-warnings)
endif()
if(SKYMODEL_SANITIZE STREQUAL "THREAD")
  list(APPEND cxx_options -fsanitize=thread)
  add_link_options(-fsanitize=thread)
elseif(SKYMODEL_SANITIZE)
  # A null pointer crashes by itself, and checking every `this` for one is slow to compile.
  list(APPEND cxx_options -fsanitize=address,undefined -fno-sanitize=null -fno-sanitize-recover=all
                          -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # The tests start the command thousands of times, and this takes a third off each start.
  set(gcc_program "$<AND:$<CXX_COMPILER_ID:GNU>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>")
  add_link_options("$<${gcc_program}:-static-libasan;-static-libubsan;-no-pie>")
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")

# Internal headers are included by their path from the top: "core/base/units.hpp".
include_directories(${PROJECT_SOURCE_DIR})
