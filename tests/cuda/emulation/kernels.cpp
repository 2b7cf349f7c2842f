// The very kernels that nvcc compiles.

#include "bench/gpu/memo_kernel.cu"
#include "cuda/kernels/all.cu"
