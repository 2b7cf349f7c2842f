# A project of its own, which needs skymodel installed.
cmake_minimum_required(VERSION 3.25)
project(skymodel_examples C CXX)

find_package(skymodel 0.1 REQUIRED)

add_executable(records records.c)
target_link_libraries(records PRIVATE skymodel::skymodel m)

add_executable(major_cycle major_cycle.cpp)
target_link_libraries(major_cycle PRIVATE skymodel::skymodel)

add_executable(files files.cpp)
target_link_libraries(files PRIVATE skymodel::io)

add_executable(model_column model_column.cpp)
set_target_properties(model_column PROPERTIES CXX_STANDARD 17)
target_link_libraries(model_column PRIVATE skymodel::io_cxx17)
