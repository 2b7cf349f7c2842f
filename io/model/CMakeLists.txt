pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(ERFA REQUIRED IMPORTED_TARGET erfa)
find_package(ZLIB REQUIRED)

add_library(skymodel_io_model STATIC
  cc.cpp
  cc_image.cpp
  cells.cpp
  difmap.cpp
  fits_axes.cpp
  fits_file.cpp
  foreign.cpp
  image/anchor.cpp
  image/components.cpp
  image/file.cpp
  image/geometry.cpp
  image/overlap.cpp
  image/pixels.cpp
  image/polynomial.cpp
  image/sets.cpp
  image/spectra.cpp
  input_file.cpp
  line_reader.cpp
  list.cpp
  list_angle.cpp
  list_component.cpp
  list_format.cpp
  model_file.cpp
  parse.cpp
  readers.cpp
  table.cpp
  table_header.cpp
  table_preamble.cpp)
target_link_libraries(skymodel_io_model PUBLIC skymodel_core
                      PRIVATE PkgConfig::CFITSIO PkgConfig::ERFA Threads::Threads ZLIB::ZLIB)
