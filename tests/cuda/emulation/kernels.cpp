// The very kernels that nvcc compiles.

// NOLINTBEGIN(bugprone-suspicious-include)
#include "bench/gpu/memo_kernel.cu"
#include "cuda/kernels/direct.cu"
#include "cuda/kernels/store.cu"
// NOLINTEND(bugprone-suspicious-include)
