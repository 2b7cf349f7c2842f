add_library(skymodel_io STATIC
  apparent_sky.cpp
  block_processor.cpp
  checks/requirements.cpp
  checks/traits.cpp
  checks/warnings.cpp
  file_list.cpp
  files.cpp
  history/history.cpp
  history/subtraction_history.cpp
  job.cpp
  plans.cpp
  prediction_cache.cpp
  ranks/deal.cpp
  ranks/parcels.cpp
  ranks/row_exchange.cpp
  ranks/shared_copy.cpp
  ranks/slabs.cpp
  selection/row_choice.cpp
  selection/selection.cpp
  selection/time_range.cpp
  selection/typical_uvw.cpp
  spool.cpp
  statistics.cpp
  stream.cpp
  verifier.cpp)
add_library(skymodel::io ALIAS skymodel_io)
target_compile_definitions(skymodel_io PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
# Lets the compiler turn a choice between numbers into vector code.
target_compile_options(skymodel_io PRIVATE -fno-trapping-math)
target_link_libraries(skymodel_io PUBLIC skymodel skymodel_io_choice
                      PRIVATE skymodel_io_formats OpenMP::OpenMP_CXX Threads::Threads)
