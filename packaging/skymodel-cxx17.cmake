# The same libraries, for programs that must stay in C++17, as those that include casacore must.
# Give GLOBAL if the libraries' own targets are.
function(skymodel_add_cxx17_targets)
  set(names cxx17 io_cxx17)
  set(libraries skymodel io)
  foreach(name library IN ZIP_LISTS names libraries)
    if(TARGET skymodel::${name})
      continue()
    endif()
    add_library(skymodel::${name} INTERFACE IMPORTED ${ARGN})
    set_target_properties(skymodel::${name} PROPERTIES
      INTERFACE_COMPILE_FEATURES cxx_std_17
      INTERFACE_INCLUDE_DIRECTORIES
        $<TARGET_PROPERTY:skymodel::skymodel,INTERFACE_INCLUDE_DIRECTORIES>
      INTERFACE_LINK_LIBRARIES $<LINK_ONLY:skymodel::${library}>)
  endforeach()
endfunction()
