skymodel_add_test(mpi SOURCES messages_test.cpp row_partition_test.cpp LIBRARIES skymodel_ranks)
