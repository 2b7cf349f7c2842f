if(NOT SKYMODEL_MPI)
  return()
endif()

add_executable(bench-ranks main.cpp messages.cpp transforms.cpp)
target_link_libraries(bench-ranks PRIVATE skymodel_bench skymodel_io_convert skymodel_fftw_mpi)
