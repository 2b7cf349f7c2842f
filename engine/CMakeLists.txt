# The compute library. It links no file format, so a pipeline that has arrays pays for no HDF5.
add_library(skymodel STATIC planner.cpp predictor.cpp)
add_library(skymodel::skymodel ALIAS skymodel)
target_link_libraries(skymodel PUBLIC skymodel_core PRIVATE skymodel_cpu OpenMP::OpenMP_CXX)
