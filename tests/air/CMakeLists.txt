skymodel_add_test(air SOURCES volume_test.cpp LIBRARIES skymodel_air)
