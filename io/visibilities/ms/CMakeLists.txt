find_path(CASACORE_INCLUDE_DIR casacore/tables/Tables/Table.h)
find_library(CASACORE_TABLES_LIBRARY casa_tables)
find_library(CASACORE_CASA_LIBRARY casa_casa)
set(casacore_found OFF)
if(CASACORE_INCLUDE_DIR AND CASACORE_TABLES_LIBRARY AND CASACORE_CASA_LIBRARY)
  set(casacore_found ON)
endif()
option(SKYMODEL_CASACORE "Read and write Measurement Sets" ${casacore_found})

# Always a target, so that it is linted.
add_library(skymodel_io_ms_absent OBJECT absent.cpp)
target_link_libraries(skymodel_io_ms_absent PRIVATE skymodel_core)
add_library(skymodel_io_casacore_absent STATIC tables/absent.cpp)
target_link_libraries(skymodel_io_casacore_absent PRIVATE skymodel_core)
if(NOT SKYMODEL_CASACORE)
  add_library(skymodel_io_casacore ALIAS skymodel_io_casacore_absent)
  target_sources(skymodel_io_formats PRIVATE $<TARGET_OBJECTS:skymodel_io_ms_absent>)
  return()
endif()
if(NOT casacore_found)
  message(FATAL_ERROR "SKYMODEL_CASACORE needs casacore; install it, or add it to CMAKE_PREFIX_PATH")
endif()

# The only code that sees casacore, whose 3.5 headers do not compile as C++20.
add_library(skymodel_io_casacore STATIC
            tables/column.cpp tables/damage.cpp tables/records.cpp tables/reference.cpp
            tables/table.cpp)
set_target_properties(skymodel_io_casacore PROPERTIES CXX_STANDARD 17)
target_include_directories(skymodel_io_casacore SYSTEM PRIVATE ${CASACORE_INCLUDE_DIR})
target_link_libraries(skymodel_io_casacore PRIVATE ${CASACORE_TABLES_LIBRARY}
                                                   ${CASACORE_CASA_LIBRARY})

add_library(skymodel_io_ms OBJECT
            antennas.cpp column_draft.cpp create.cpp destination.cpp faults.cpp feeds.cpp
            fields.cpp file.cpp flag_draft.cpp header.cpp output.cpp parts.cpp reader.cpp
            record.cpp revision.cpp stations.cpp subtables.cpp tables/lock.cpp)
target_compile_definitions(skymodel_io_ms PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
target_link_libraries(skymodel_io_ms PRIVATE skymodel_core)
target_sources(skymodel_io_formats PRIVATE $<TARGET_OBJECTS:skymodel_io_ms>)
target_link_libraries(skymodel_io_formats PRIVATE skymodel_io_casacore)

# The samples are moved by casacore and by memcpy.
foreach(target skymodel_io_casacore skymodel_io_ms)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
