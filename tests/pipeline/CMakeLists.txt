find_package(HDF5 REQUIRED COMPONENTS C)
skymodel_add_test(pipeline SOURCES library_test.cpp parts_test.cpp pending_file_test.cpp
                                   real_pairs_test.cpp
                  THREADS "Stream.*:Files.*" LIBRARIES skymodel_commands hdf5::hdf5)
