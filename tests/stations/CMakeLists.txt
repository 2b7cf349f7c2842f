skymodel_add_test(stations SOURCES everybeam_test.cpp vectors_test.cpp
                  LIBRARIES skymodel_io_beams)
