pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
find_package(ZLIB REQUIRED)

skymodel_add_test(model
  SOURCES cc_test.cpp difmap_test.cpp list_test.cpp model_file_test.cpp table_test.cpp
  LIBRARIES skymodel_io_model PkgConfig::CFITSIO ZLIB::ZLIB)
