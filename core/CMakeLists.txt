add_library(skymodel_core STATIC
  base/progress.cpp
  base/text.cpp
  methods/blocks.cpp
  methods/channel_runs.cpp
  methods/clusters.cpp
  methods/chebyshev.cpp
  methods/delay_design.cpp
  methods/error_budget.cpp
  methods/expander.cpp
  methods/expansion.cpp
  methods/grid/gaussian_sky.cpp
  methods/grid/grid_design.cpp
  methods/grid/grid_reach.cpp
  methods/grid/imaging.cpp
  methods/grid/point_sky.cpp
  methods/grid/sky_box.cpp
  methods/grid/slab.cpp
  methods/spreading_kernel.cpp
  sky/brightness.cpp
  sky/geometry.cpp
  sky/image.cpp
  sky/image_sky.cpp
  sky/pixel_frame.cpp
  sky/polarisation.cpp
  sky/sources.cpp
  sky/validate.cpp
  sky/validate_block.cpp
  sky/validate_component.cpp
  telescope/feeds.cpp
  telescope/jones.cpp
  telescope/solution_axis.cpp)
target_include_directories(skymodel_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(skymodel_core INTERFACE cxx_std_20)
target_link_libraries(skymodel_core PUBLIC fmt::fmt PRIVATE OpenMP::OpenMP_CXX)

# Apart, so that the compute library does not need ERFA.
pkg_check_modules(ERFA REQUIRED IMPORTED_TARGET erfa)
add_library(skymodel_astrometry STATIC telescope/astrometry.cpp)
target_link_libraries(skymodel_astrometry PUBLIC skymodel_core PRIVATE PkgConfig::ERFA)

add_library(skymodel_beams STATIC
  telescope/beams/airy.cpp
  telescope/beams/by_antenna.cpp
  telescope/beams/feed_rotation.cpp
  telescope/beams/meerkat.cpp
  telescope/beams/nearby_angles.cpp
  telescope/beams/pattern.cpp
  telescope/beams/pointing.cpp
  telescope/beams/round_beam.cpp
  telescope/beams/round_fits.cpp
  telescope/beams/sampled_patterns.cpp
  telescope/beams/sampled_planes.cpp)
target_link_libraries(skymodel_beams PUBLIC skymodel_astrometry)
# These let the compiler turn square roots and choices between numbers into vector code.
target_compile_options(skymodel_beams PRIVATE -fno-math-errno -fno-trapping-math)

add_library(skymodel_stations STATIC
  telescope/stations/plain_beam.cpp
  telescope/stations/station.cpp
  telescope/stations/station_beam.cpp
  telescope/stations/vector_beam.cpp)
target_link_libraries(skymodel_stations PUBLIC skymodel_beams)
skymodel_add_vector_kernels(skymodel_stations telescope/stations/kernels.cpp)
