// nvcc spends most of its time on library headers, so it gets the kernels as one file.

#include "cuda/kernels/delay.cu"
#include "cuda/kernels/direct.cu"
#include "cuda/kernels/factored.cu"
#include "cuda/kernels/lattice.cu"
#include "cuda/kernels/pixel_sum.cu"
#include "cuda/kernels/sky.cu"
#include "cuda/kernels/store.cu"
