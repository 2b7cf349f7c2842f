# The C interface is part of each library.
target_sources(skymodel_public PRIVATE arguments.cpp errors.cpp imager.cpp jones.cpp model.cpp
                                       plan.cpp)
target_compile_definitions(skymodel_public PRIVATE SKYMODEL_VERSION="${PROJECT_VERSION}")
target_sources(skymodel_io PRIVATE beams.cpp files.cpp)
