# What `cmake --install` and CPack deliver.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The soname is the C interface's, which never breaks. The C++ structs grow from one minor version
# to the next, so the C++ symbols carry that version, and an older program cannot call them.
set(soversion 0)
set(cxx_version SKYMODEL_CXX_${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# Links the objects that the tests check into libNAME.so, which exports only what NAME.map lists.
function(skymodel_add_shared name export_name objects)
  set(target ${name}-shared)
  set(map ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  configure_file(${name}.map ${map} @ONLY)
  add_library(${target} SHARED $<TARGET_OBJECTS:${objects}>)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} EXPORT_NAME ${export_name} VERSION ${PROJECT_VERSION}
    SOVERSION ${soversion} LINKER_LANGUAGE CXX
    LINK_DEPENDS ${map} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # It is never unloaded, since FFTW, HDF5 and OpenMP keep pointers into it.
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${map},--no-undefined,--gc-sections,-z,nodelete,--as-needed)
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  install(TARGETS ${target} EXPORT skymodel)
  # The soname of 0.1.0. If that release is still there, its C++ programs need it to stay.
  string(CONFIGURE [[
    cmake_path(APPEND CMAKE_INSTALL_PREFIX "@CMAKE_INSTALL_LIBDIR@" lib@name@.so.0.1 OUTPUT_VARIABLE link)
    if(NOT EXISTS "$ENV{DESTDIR}${link}")
      file(CREATE_LINK lib@name@.so.@soversion@ "$ENV{DESTDIR}${link}" SYMBOLIC)
    endif()
  ]] link_for_0_1 @ONLY)
  install(CODE "${link_for_0_1}")
endfunction()

skymodel_add_shared(skymodel skymodel skymodel_public)
target_link_libraries(skymodel-shared PRIVATE skymodel)

skymodel_add_shared(skymodel-io io skymodel_io)
# It has its own copy of some helpers. GPUs are reached through libskymodel alone.
target_link_libraries(skymodel-io-shared PUBLIC skymodel-shared
                      PRIVATE skymodel_io skymodel_cuda_absent)
set_property(TARGET skymodel-io-shared APPEND PROPERTY INSTALL_RPATH $ORIGIN)

install(TARGETS skymodel_command)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE ../README.md TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC PATTERN __pycache__ EXCLUDE)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/skymodel)
install(EXPORT skymodel NAMESPACE skymodel:: FILE skymodel-targets.cmake
        DESTINATION ${cmake_folder})
write_basic_package_version_file(skymodel-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES skymodel-config.cmake skymodel-cxx17.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/skymodel-config-version.cmake
        DESTINATION ${cmake_folder})

# The .pc files find the rest from their own place, so that the tree can be moved.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name skymodel skymodel-io)
  configure_file(${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The skymodel developers" CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "The command, the C and C++ libraries, and their headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
