skymodel_add_test(pipeline SOURCES library_test.cpp parts_test.cpp pending_file_test.cpp
                                   real_pairs_test.cpp
                  THREADS "Stream.*:Files.*" LIBRARIES skymodel_commands)
