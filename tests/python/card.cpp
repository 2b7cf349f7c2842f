// Lets on_cards.py keep arrays on an emulated card, through ctypes.

#include <cuda_runtime.h>

#include "tests/cuda/emulation/emulation.hpp"

extern "C" {

void* card_allocate(int card, std::size_t bytes) {
  void* address = nullptr;
  cudaSetDevice(card);
  cudaMalloc(&address, bytes);
  return address;
}

/// Does not wait, so the copy is only as early as the stream makes it.
int card_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

int card_copy_now(void* to, const void* from, std::size_t bytes) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const int status = card_copy(to, from, bytes, stream);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  return status;
}

std::size_t card_bytes_moved() {
  return skymodel::emulation::record.bytes_uploaded + skymodel::emulation::record.bytes_downloaded;
}
}
