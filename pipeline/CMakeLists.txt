add_library(skymodel_io STATIC
  beams/beam_average.cpp
  block_processor.cpp
  checks/requirements.cpp
  checks/warning_log.cpp
  checks/warnings.cpp
  combiner.cpp
  convert.cpp
  destination.cpp
  directions.cpp
  file_list.cpp
  files.cpp
  findings.cpp
  gains/flags.cpp
  gains/matching.cpp
  gpu/fallback.cpp
  gpu/prediction_queue.cpp
  gpu/spot_check.cpp
  history/history.cpp
  history/results.cpp
  history/subtraction_history.cpp
  horizon/elevations.cpp
  horizon/horizon.cpp
  horizon/verticals.cpp
  job.cpp
  job_terms.cpp
  library/memory_model.cpp
  library/reader.cpp
  model_column.cpp
  model_scale.cpp
  passes.cpp
  peel/block_reducer.cpp
  peel/cell_axis.cpp
  peel/cells.cpp
  peel/direction_models.cpp
  peel/open_cells.cpp
  peel/peel.cpp
  peel/request.cpp
  peel/solutions.cpp
  peel/starting_gains.cpp
  plans/apparent_sky.cpp
  plans/map_shares.cpp
  plans/mosaic.cpp
  plans/plans.cpp
  plans/prediction_cache.cpp
  plans/row_survey.cpp
  plans/scratch_file.cpp
  plans/strategy.cpp
  plans/sum_store.cpp
  prepare.cpp
  row_request.cpp
  sampler.cpp
  selection/fields.cpp
  selection/intervals.cpp
  selection/row_choice.cpp
  selection/selection.cpp
  selection/time_range.cpp
  selection/typical_uvw.cpp
  selection/uv_range.cpp
  statistics.cpp
  stream.cpp
  verifier.cpp)
add_library(skymodel::io ALIAS skymodel_io)
target_compile_definitions(skymodel_io PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
# Lets the compiler turn a choice between numbers into vector code.
target_compile_options(skymodel_io PRIVATE -fno-trapping-math)
target_link_libraries(skymodel_io PUBLIC skymodel skymodel_io_choice
                      PRIVATE skymodel_io_beams skymodel_io_convert skymodel_io_formats
                              skymodel_io_gains skymodel_solver
                              OpenMP::OpenMP_CXX Threads::Threads)
