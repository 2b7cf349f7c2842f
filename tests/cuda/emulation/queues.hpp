#pragma once

#include <cuda_runtime.h>

// What the emulated cuFFT needs of the emulated runtime.

namespace skymodel::emulation {

/// Every call that can be made to fail goes through here.
cudaError_t call(const std::function<cudaError_t()>& body, const char* name = __builtin_FUNCTION());

/// Only within a call.
cudaError_t enqueue_work(cudaStream_t stream, std::function<void()> work);

/// The current one.
bool is_on_gpu(const void* address);

std::size_t living_fft_plans();

}  // namespace skymodel::emulation
