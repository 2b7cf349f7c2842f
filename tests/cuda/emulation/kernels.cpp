// The very kernels that nvcc compiles.

#include "cuda/kernels.cu"

#include "bench/gpu/memo_kernel.cu"
