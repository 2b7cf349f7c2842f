pkg_check_modules(ERFA REQUIRED IMPORTED_TARGET erfa)

add_library(skymodel_io_choice STATIC
  area.cpp
  choice.cpp
  criterion.cpp
  ranking.cpp
  region_file.cpp
  spellings.cpp)
target_link_libraries(skymodel_io_choice PUBLIC skymodel_io_model PRIVATE PkgConfig::ERFA)
target_compile_options(skymodel_io_choice PRIVATE $<$<CONFIG:Release>:-O1>)
