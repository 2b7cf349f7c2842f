include("${CMAKE_CURRENT_LIST_DIR}/skymodel-targets.cmake")

# A project in C or Fortran alone could not meet this.
if(CMAKE_CXX_COMPILER_LOADED)
  set_property(TARGET skymodel::skymodel PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_20)
  include("${CMAKE_CURRENT_LIST_DIR}/skymodel-cxx17.cmake")
  skymodel_add_cxx17_targets()
endif()
