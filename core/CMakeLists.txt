add_library(skymodel_core STATIC
  allowance.cpp
  channel_runs.cpp
  chebyshev.cpp
  delay_design.cpp
  expansion.cpp
  geometry.cpp
  grid_design.cpp
  grid_reach.cpp
  image.cpp
  image_sky.cpp
  imaging.cpp
  parcel.cpp
  pixel_frame.cpp
  point_sky.cpp
  polarisation.cpp
  progress.cpp
  sky_box.cpp
  slab.cpp
  sources.cpp
  spreading_kernel.cpp
  text.cpp
  validate.cpp
  validate_block.cpp)
target_include_directories(skymodel_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(skymodel_core INTERFACE cxx_std_20)
target_link_libraries(skymodel_core PUBLIC fmt::fmt PRIVATE OpenMP::OpenMP_CXX)
