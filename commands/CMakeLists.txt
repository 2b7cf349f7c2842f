find_package(Freetype REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
find_file(SKYMODEL_FONT DejaVuSans.ttf PATHS /usr/share/fonts REQUIRED
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts TTF fonts
          DOC "The TrueType font that is embedded for the text in pictures")
set_source_files_properties(drawing/font.cpp PROPERTIES
  COMPILE_DEFINITIONS SKYMODEL_FONT="${SKYMODEL_FONT}" OBJECT_DEPENDS ${SKYMODEL_FONT})

add_library(skymodel_commands STATIC
  devices/gpu_record.cpp
  simulate/built_in_arrays.cpp
  simulate/simulate.cpp
  simulate/tracking.cpp)
target_compile_definitions(skymodel_commands PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(skymodel_commands PUBLIC skymodel::io
                      PRIVATE skymodel_io_gains OpenMP::OpenMP_CXX)

add_library(skymodel_pictures STATIC
  drawing/canvas.cpp
  drawing/colour_scale.cpp
  drawing/font.cpp
  drawing/markup.cpp
  drawing/plot.cpp
  drawing/sky_picture.cpp
  drawing/ticks.cpp
  image/beam_image.cpp
  image/briggs.cpp
  image/channel_range.cpp
  image/dirty_image.cpp
  image/framing.cpp
  image/image_output.cpp
  image/image_rows.cpp
  image/rephasing.cpp
  image/stokes_responses.cpp
  image/stokes_rows.cpp
  image/synthesised_beam.cpp
  report/census.cpp
  report/chi_squared.cpp
  report/comparison.cpp
  report/curves.cpp
  report/delay_spectrum.cpp
  report/fit_plots.cpp
  report/gain_plots.cpp
  report/page.cpp
  report/page_file.cpp
  report/powers.cpp
  report/report_data.cpp
  report/uv_coverage.cpp
  report/visibility_points.cpp
  report/waterfall.cpp)
target_compile_definitions(skymodel_pictures PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
target_compile_options(skymodel_pictures PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(skymodel_pictures PUBLIC skymodel::io
                      PRIVATE skymodel_io_beams PkgConfig::CFITSIO Freetype::Freetype PNG::PNG OpenMP::OpenMP_CXX)

add_library(skymodel_air STATIC
  air/air.cpp
  air/screen.cpp
  air/sight_lines.cpp
  air/volume.cpp
  air/weather.cpp)
target_link_libraries(skymodel_air PUBLIC skymodel::io
                      PRIVATE skymodel_io_gains skymodel_pictures PkgConfig::CFITSIO OpenMP::OpenMP_CXX)
