#pragma once

// Takes the place of NVIDIA's header of this name, and of the loader that would find its library.

#include <dlfcn.h>

#include "cuda_runtime.h"

#define dlopen emulated_dlopen
#define dlsym emulated_dlsym
#define dlerror emulated_dlerror
void* dlopen(const char* name, int flags);
void* dlsym(void* library, const char* name);
const char* dlerror();

inline constexpr int CUFFT_VER_MAJOR = 12;
inline constexpr int CUFFT_INVERSE = 1;

enum cufftResult { CUFFT_SUCCESS, CUFFT_ALLOC_FAILED = 2, CUFFT_EXEC_FAILED = 6 };
enum cufftType { CUFFT_C2C, CUFFT_Z2Z };

struct alignas(8) cufftComplex {
  float x, y;
};
using cufftDoubleComplex = double2;
using cufftHandle = int;

cufftResult cufftCreate(cufftHandle* plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);
cufftResult cufftMakePlan1d(cufftHandle plan, int size, cufftType type, int batch,
                            std::size_t* work_bytes);
cufftResult cufftSetWorkArea(cufftHandle plan, void* area);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftExecC2C(cufftHandle plan, cufftComplex* in, cufftComplex* out, int direction);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex* in, cufftDoubleComplex* out,
                         int direction);
