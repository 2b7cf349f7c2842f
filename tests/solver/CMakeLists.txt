skymodel_add_test(solver SOURCES solver_test.cpp LIBRARIES skymodel_solver)
