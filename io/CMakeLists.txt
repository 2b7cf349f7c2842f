pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(HEALPIX REQUIRED healpix_cxx)
pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(pugixml REQUIRED)
find_package(ZLIB REQUIRED)

add_library(skymodel_io_hdf5 STATIC
  hdf5/attributes.cpp
  hdf5/copy.cpp
  hdf5/dataset.cpp
  hdf5/filters.cpp
  hdf5/library.cpp)
target_link_libraries(skymodel_io_hdf5 PUBLIC skymodel_core hdf5::hdf5 PRIVATE PkgConfig::LZF)
target_compile_options(skymodel_io_hdf5 PRIVATE $<$<CONFIG:Release>:-O1>)

add_library(skymodel_io_model STATIC
  fits/fits_axes.cpp
  fits/fits_file.cpp
  fits/wcs.cpp
  sky/aips/cc.cpp
  sky/aips/cc_image.cpp
  sky/brightness_unit.cpp
  sky/component_parts.cpp
  sky/difmap.cpp
  sky/formats.cpp
  sky/frames.cpp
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
  text/unit_names.cpp
  text/yaml.cpp)
target_link_libraries(skymodel_io_model PUBLIC skymodel_astrometry skymodel_core
                      PRIVATE PkgConfig::CFITSIO PkgConfig::YAML Threads::Threads ZLIB::ZLIB)

# Other programs' formats. They are a part of the library above, and compile beside it.
add_library(skymodel_io_catalogues OBJECT
  sky/ao.cpp
  sky/casa/component_list.cpp
  sky/casa/image.cpp
  sky/catalogue/catalogue.cpp
  sky/catalogue/columns.cpp
  sky/catalogue/fits.cpp
  sky/catalogue/reader.cpp
  sky/catalogue/text.cpp
  sky/catalogue/votable.cpp
  sky/catalogue/votable_binary.cpp
  sky/healpix/fits.cpp
  sky/healpix/sky_map.cpp
  sky/hyperdrive/fits.cpp
  sky/hyperdrive/yaml.cpp
  sky/oskar.cpp
  sky/pyradiosky/skyh5.cpp
  sky/tigger/html.cpp
  sky/tigger/objects.cpp
  sky/tigger/text.cpp)
target_link_libraries(skymodel_io_catalogues PRIVATE skymodel_io_hdf5 pugixml::pugixml)
target_include_directories(skymodel_io_catalogues SYSTEM PRIVATE ${HEALPIX_INCLUDE_DIRS})
target_compile_options(skymodel_io_catalogues PRIVATE $<$<CONFIG:Release>:-O2>)
target_sources(skymodel_io_model PRIVATE $<TARGET_OBJECTS:skymodel_io_catalogues>)
target_link_libraries(skymodel_io_model PRIVATE skymodel_io_casacore skymodel_io_hdf5 pugixml::pugixml
                                                ${HEALPIX_LINK_LIBRARIES})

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

add_library(skymodel_io_convert STATIC
  sky/catalogue/writer.cpp
  sky/difmap_writer.cpp
  sky/ds9_writer.cpp
  sky/hyperdrive/writer.cpp
  sky/list/writer.cpp
  sky/output_formats.cpp
  sky/pyradiosky/writer.cpp
  sky/table/writer.cpp
  sky/writers.cpp)
target_link_libraries(skymodel_io_convert PUBLIC skymodel_io_model PRIVATE skymodel_io_hdf5)
target_compile_options(skymodel_io_convert PRIVATE $<$<CONFIG:Release>:-O1>)

find_package(nlohmann_json 3 REQUIRED)

add_library(skymodel_io_formats STATIC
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
target_link_libraries(skymodel_io_formats PUBLIC skymodel_io_model skymodel_stations skymodel_io_hdf5
                      PRIVATE nlohmann_json::nlohmann_json)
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

add_library(skymodel_io_gains STATIC
  gains/gain_table.cpp
  gains/gains.cpp
  gains/reader.cpp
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
