// Lets on_gpus.py keep arrays on an emulated GPU, through ctypes.

#include <cuda_runtime.h>

#include "tests/cuda/emulation/emulation.hpp"

extern "C" {

void* gpu_allocate(int gpu, std::size_t bytes) {
  void* address = nullptr;
  cudaSetDevice(gpu);
  cudaMalloc(&address, bytes);
  return address;
}

/// Does not wait, so the copy is only as early as the stream makes it.
int gpu_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

int gpu_copy_now(void* to, const void* from, std::size_t bytes) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const int status = gpu_copy(to, from, bytes, stream);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  return status;
}

/// Enough for `auto` to take one, with so little memory that its chunks are small.
void gpus_become_large() {
  skymodel::emulation::restart({.gpus = 1, .gpu_bytes = 64 << 20, .multiprocessors = 132});
}

void gpus_crash() {
  skymodel::emulation::machine.crashed = true;
}

std::size_t gpu_bytes_moved() {
  return skymodel::emulation::record.bytes_uploaded + skymodel::emulation::record.bytes_downloaded;
}
}
