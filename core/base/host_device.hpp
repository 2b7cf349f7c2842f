#pragma once

// Marks a function that GPU kernels call too.
#ifdef __CUDACC__
#define SKYMODEL_HOST_DEVICE __host__ __device__
#else
#define SKYMODEL_HOST_DEVICE
#endif
