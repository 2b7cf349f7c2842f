add_library(skymodel_io_convert STATIC list_writer.cpp table_writer.cpp writers.cpp)
target_link_libraries(skymodel_io_convert PUBLIC skymodel_io_model)
target_compile_options(skymodel_io_convert PRIVATE $<$<CONFIG:Release>:-O1>)
