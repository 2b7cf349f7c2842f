# What is timed is in the libraries, so this code gains nothing from a slower build.
add_compile_options($<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)

add_library(skymodel_bench STATIC measure.cpp workloads.cpp)
target_link_libraries(skymodel_bench PUBLIC skymodel_commands)

add_executable(bench-scaling scaling.cpp)
target_link_libraries(bench-scaling PRIVATE skymodel_bench skymodel_pictures)

add_executable(bench-lists lists.cpp)
target_link_libraries(bench-lists PRIVATE skymodel skymodel_io_model)

add_executable(bench-methods methods.cpp)
target_link_libraries(bench-methods PRIVATE skymodel_bench)

add_executable(bench-meerkat meerkat.cpp)
target_link_libraries(bench-meerkat PRIVATE skymodel_bench)

add_executable(bench-call call.cpp)
target_link_libraries(bench-call PRIVATE skymodel_bench)

add_executable(bench-once once.cpp)
target_link_libraries(bench-once PRIVATE skymodel_bench)

add_executable(bench-stations stations.cpp)
target_link_libraries(bench-stations PRIVATE skymodel_io_beams)

add_executable(bench-air air.cpp)
target_link_libraries(bench-air PRIVATE skymodel_air skymodel_pictures)
if(SKYMODEL_MPI)
  target_link_libraries(bench-air PRIVATE skymodel_ranks)
  target_compile_definitions(bench-air PRIVATE SKYMODEL_HAS_MPI)
endif()

add_executable(bench-fma-rate fma_rate.c)
target_compile_options(bench-fma-rate PRIVATE -O3 -march=native -ffp-contract=fast)

add_subdirectory(gpu)
add_subdirectory(ranks)
