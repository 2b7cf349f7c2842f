pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)
find_package(ZLIB REQUIRED)

add_library(skymodel_io_model STATIC
  fits/fits_axes.cpp
  fits/fits_file.cpp
  fits/wcs.cpp
  sky/aips/cc.cpp
  sky/aips/cc_image.cpp
  sky/difmap.cpp
  sky/formats.cpp
  sky/image/components.cpp
  sky/image/file.cpp
  sky/image/geometry.cpp
  sky/image/overlap.cpp
  sky/image/phase_centre.cpp
  sky/image/pixels.cpp
  sky/image/reader.cpp
  sky/image/sets.cpp
  sky/image/spectra.cpp
  sky/list/angle.cpp
  sky/list/component.cpp
  sky/list/format.cpp
  sky/list/reader.cpp
  sky/list/spreadsheet.cpp
  sky/model_file.cpp
  sky/readers.cpp
  sky/table/ecsv.cpp
  sky/table/find_header.cpp
  sky/table/header.cpp
  sky/table/reader.cpp
  text/cells.cpp
  text/input_file.cpp
  text/line_reader.cpp
  text/parse.cpp
  text/quantities.cpp
  text/unit_names.cpp)
target_link_libraries(skymodel_io_model PUBLIC skymodel_astrometry skymodel_core
                      PRIVATE PkgConfig::CFITSIO PkgConfig::YAML Threads::Threads ZLIB::ZLIB)

add_library(skymodel_io_choice STATIC
  regions/area.cpp
  regions/region_file.cpp
  sky/selection/criterion.cpp
  sky/selection/near_misses.cpp
  sky/selection/patches.cpp
  sky/selection/ranking.cpp
  sky/selection/selection.cpp)
target_link_libraries(skymodel_io_choice PUBLIC skymodel_io_model)
target_compile_options(skymodel_io_choice PRIVATE $<$<CONFIG:Release>:-O1>)

add_library(skymodel_io_convert STATIC sky/list/writer.cpp sky/table/writer.cpp sky/writers.cpp)
target_link_libraries(skymodel_io_convert PUBLIC skymodel_io_model)
target_compile_options(skymodel_io_convert PRIVATE $<$<CONFIG:Release>:-O1>)

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3 REQUIRED)
pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)

add_library(skymodel_io_formats STATIC
  hdf5/copy.cpp
  hdf5/dataset.cpp
  hdf5/filters.cpp
  hdf5/library.cpp
  output/output_lock.cpp
  output/pending_file.cpp
  output/pending_folder.cpp
  visibilities/antennas.cpp
  visibilities/array.cpp
  visibilities/conventions.cpp
  visibilities/uvfits/feeds.cpp
  visibilities/uvfits/frequencies.cpp
  visibilities/uvfits/header.cpp
  visibilities/uvfits/table.cpp
  visibilities/uvfits/tables.cpp
  visibilities/uvh5/antennas.cpp
  visibilities/uvh5/catalogue.cpp
  visibilities/uvh5/create.cpp
  visibilities/uvh5/feeds.cpp
  visibilities/uvh5/file.cpp
  visibilities/uvh5/header.cpp
  visibilities/uvh5/output.cpp
  visibilities/uvh5/strips.cpp
  visibilities/visibility_file.cpp)
target_link_libraries(skymodel_io_formats PUBLIC skymodel_io_model skymodel_stations hdf5::hdf5
                      PRIVATE PkgConfig::LZF nlohmann_json::nlohmann_json)
add_subdirectory(visibilities/ms)

add_library(skymodel_io_beams STATIC
  beams/array.cpp
  beams/beam_file.cpp
  beams/beams.cpp
  beams/choice.cpp
  beams/file_beams.cpp
  beams/hamaker_file.cpp
  beams/jones_cubes.cpp
  beams/named_beams.cpp
  beams/published_beams.cpp
  beams/stations.cpp
  beams/uvbeam.cpp)
target_link_libraries(skymodel_io_beams PUBLIC skymodel_beams skymodel_io_formats PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(skymodel_io_beams PRIVATE $<$<CONFIG:Release>:-O1>)

add_library(skymodel_io_gains STATIC gains/gain_table.cpp gains/gains.cpp gains/reader.cpp
                                     gains/term.cpp
  gains/writer.cpp)
target_link_libraries(skymodel_io_gains PUBLIC skymodel_io_formats)

# Only these touch every sample. The rest gains nothing from a slower build.
add_library(skymodel_io_samples OBJECT visibilities/uvfits/file.cpp visibilities/uvfits/output.cpp
                                       visibilities/uvh5/cube.cpp visibilities/uvh5/rows.cpp)
target_link_libraries(skymodel_io_samples PRIVATE skymodel_io_model hdf5::hdf5)
# GCC takes the sources of a unity build for headers, whose anonymous types would be a fault.
target_compile_options(skymodel_io_samples PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_sources(skymodel_io_formats PRIVATE $<TARGET_OBJECTS:skymodel_io_samples>)
target_compile_options(skymodel_io_formats PRIVATE $<$<CONFIG:Release>:-O1>)
