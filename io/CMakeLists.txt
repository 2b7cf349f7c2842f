add_subdirectory(model)
add_subdirectory(choice)
add_subdirectory(convert)

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(nlohmann_json 3 REQUIRED)
pkg_check_modules(LZF REQUIRED IMPORTED_TARGET liblzf)

add_library(skymodel_io_formats STATIC
  array.cpp
  conventions.cpp
  hdf5/copy.cpp
  hdf5/dataset.cpp
  hdf5/filters.cpp
  hdf5/library.cpp
  pending_file.cpp
  pending_folder.cpp
  uvfits/header.cpp
  uvfits/tables.cpp
  uvh5/catalogue.cpp
  uvh5/create.cpp
  uvh5/feeds.cpp
  uvh5/file.cpp
  uvh5/header.cpp
  uvh5/output.cpp
  uvh5/strips.cpp
  visibility_file.cpp)
target_link_libraries(skymodel_io_formats PUBLIC skymodel_io_model hdf5::hdf5
                      PRIVATE PkgConfig::LZF nlohmann_json::nlohmann_json)
add_subdirectory(ms)

# Only these touch every sample. The rest gains nothing from a slower build.
add_library(skymodel_io_samples OBJECT uvfits/file.cpp uvfits/output.cpp uvh5/cube.cpp uvh5/rows.cpp)
target_link_libraries(skymodel_io_samples PRIVATE skymodel_io_model hdf5::hdf5)
# GCC takes the sources of a unity build for headers, whose anonymous types would be a fault.
target_compile_options(skymodel_io_samples PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_sources(skymodel_io_formats PRIVATE $<TARGET_OBJECTS:skymodel_io_samples>)
target_compile_options(skymodel_io_formats PRIVATE $<$<CONFIG:Release>:-O1>)
