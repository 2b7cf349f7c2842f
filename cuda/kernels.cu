// nvcc spends most of its time on library headers, so it gets the kernels as one file.

#include "cuda/air/kernel.cu"
#include "cuda/correlations.cu"
#include "cuda/delay/kernel.cu"
#include "cuda/direct/kernel.cu"
#include "cuda/factored/kernel.cu"
#include "cuda/grid/degrid_kernel.cu"
#include "cuda/grid/pixel_kernel.cu"
#include "cuda/grid/sky_kernel.cu"
#include "cuda/jones/kernel.cu"
