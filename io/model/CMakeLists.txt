pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
find_package(ZLIB REQUIRED)

add_library(skymodel_io_model STATIC
  cc.cpp
  cc_image.cpp
  cells.cpp
  difmap.cpp
  fits_file.cpp
  foreign.cpp
  input_file.cpp
  line_reader.cpp
  list.cpp
  list_angle.cpp
  list_format.cpp
  model_file.cpp
  parse.cpp
  readers.cpp
  table.cpp
  table_header.cpp
  table_preamble.cpp)
target_link_libraries(skymodel_io_model PUBLIC skymodel_core PRIVATE PkgConfig::CFITSIO ZLIB::ZLIB)
