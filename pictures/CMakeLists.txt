find_package(PNG REQUIRED)

add_library(skymodel_pictures STATIC
  canvas.cpp
  comparison.cpp
  curves.cpp
  dirty_image.cpp
  evidence.cpp
  file_feed.cpp
  fits_image.cpp
  font.cpp
  framing.cpp
  image_output.cpp
  intensities.cpp
  markup.cpp
  page.cpp
  plot.cpp
  sky_picture.cpp
  ticks.cpp)
target_compile_definitions(skymodel_pictures PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
target_compile_options(skymodel_pictures PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(skymodel_pictures PUBLIC skymodel::io PRIVATE PNG::PNG OpenMP::OpenMP_CXX)
