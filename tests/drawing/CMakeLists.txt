skymodel_add_test(drawing SOURCES font_test.cpp LIBRARIES skymodel_pictures)
