# Kept apart so that the tests can link it with emulated cards.
add_library(skymodel_planner OBJECT cards.cpp costs.cpp gpu_layout.cpp grid_choice.cpp image_engine.cpp
                                    image_plan.cpp imager.cpp imaging_plan.cpp layout.cpp mixture.cpp
                                    outline.cpp planner.cpp predictor.cpp scratch.cpp
                                    whole_model.cpp)
target_link_libraries(skymodel_planner PUBLIC skymodel_cpu OpenMP::OpenMP_CXX)

# The compute library. It links no file format, so a pipeline that has arrays pays for no HDF5.
add_library(skymodel STATIC)
add_library(skymodel::skymodel ALIAS skymodel)
target_link_libraries(skymodel PUBLIC skymodel_core PRIVATE skymodel_planner skymodel_cuda)
