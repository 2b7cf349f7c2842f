pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
find_package(ZLIB REQUIRED)

skymodel_add_test(model
  SOURCES cc_test.cpp difmap_test.cpp list_test.cpp model_file_test.cpp table_test.cpp
  LIBRARIES skymodel_io_model PkgConfig::CFITSIO ZLIB::ZLIB)

# Only scripts/fuzz builds this, with Clang. The linter sees it in any build.
add_executable(fuzz-text EXCLUDE_FROM_ALL fuzz_text.cpp)
target_link_libraries(fuzz-text PRIVATE skymodel_io_choice)
target_link_options(fuzz-text PRIVATE -fsanitize=fuzzer)
