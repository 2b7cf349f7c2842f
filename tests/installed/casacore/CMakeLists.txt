# A user's project, whose programs must stay in C++17.
cmake_minimum_required(VERSION 3.25)
project(with_casacore CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(skymodel 0.2 REQUIRED)
find_package(skymodel 0.2 REQUIRED)  # As a subfolder might.
find_path(CASACORE_INCLUDE_DIR casacore/tables/Tables/Table.h REQUIRED)
find_library(CASACORE_CASA_LIBRARY casa_casa REQUIRED)

add_executable(with_casacore main.cpp)
target_include_directories(with_casacore SYSTEM PRIVATE ${CASACORE_INCLUDE_DIR})
target_link_libraries(with_casacore PRIVATE skymodel::cxx17 ${CASACORE_CASA_LIBRARY})
