skymodel_add_test(pipeline SOURCES parts_test.cpp real_pairs_test.cpp LIBRARIES skymodel::io)
