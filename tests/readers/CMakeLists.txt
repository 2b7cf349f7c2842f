add_executable(list-antennas list_antennas.cpp)
target_link_libraries(list-antennas PRIVATE skymodel::io skymodel_core)
set_target_properties(list-antennas PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
