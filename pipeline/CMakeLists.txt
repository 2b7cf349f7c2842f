pkg_check_modules(ERFA REQUIRED IMPORTED_TARGET erfa)

add_library(skymodel_io STATIC
  apparent_sky.cpp
  block_processor.cpp
  convert.cpp
  file_list.cpp
  files.cpp
  forecast.cpp
  history.cpp
  job.cpp
  ledger.cpp
  plans.cpp
  requirements.cpp
  row_choice.cpp
  selection.cpp
  simulate/built_in_arrays.cpp
  simulate/simulate.cpp
  simulate/tracking.cpp
  spool.cpp
  statistics.cpp
  stream.cpp
  team/deal.cpp
  team/parcels.cpp
  team/shared_copy.cpp
  time_range.cpp
  traits.cpp
  turned_feeds.cpp
  typical_uvw.cpp
  verifier.cpp
  warnings.cpp)
add_library(skymodel::io ALIAS skymodel_io)
target_link_libraries(skymodel_io PRIVATE skymodel_io_convert)
target_compile_definitions(skymodel_io PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
# Lets the compiler turn a choice between numbers into vector code.
target_compile_options(skymodel_io PRIVATE -fno-trapping-math)
target_link_libraries(skymodel_io PUBLIC skymodel skymodel_io_choice
                      PRIVATE skymodel_io_formats OpenMP::OpenMP_CXX PkgConfig::ERFA Threads::Threads)
