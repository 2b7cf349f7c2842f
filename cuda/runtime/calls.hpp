#pragma once

#include <exception>
#include <string_view>

// Not cuda_runtime.h, whose templates would keep us from taking the address of a function.
#include <cuda_runtime_api.h>

// For the few files that call CUDA itself.

namespace skymodel::cuda {

/// Throws a device Error that names the call and the GPU, unless `status` is success.
void check(cudaError_t status, std::string_view call, int gpu);

/// Makes a GPU the thread's current one. It gives the caller's back afterwards, unless this process
/// has not started that one: to make a GPU current is to start it, which may lock others out of it.
class GpuGuard {
 public:
  explicit GpuGuard(int gpu);
  GpuGuard(const GpuGuard&) = delete;
  GpuGuard& operator=(const GpuGuard&) = delete;
  ~GpuGuard();

 private:
  int gpu_;
  int previous_ = 0;
};

/// CUDA keeps the last error, and a caller's own check of a later launch would take it for theirs.
inline void forget_error() {
  static_cast<void>(cudaGetLastError());
}

/// `work` returns whether it succeeded. A destructor cannot throw, and a failure here is either one
/// that was already reported, or the runtime having unloaded as the program ends.
template <typename Work>
void tidy_up(int gpu, Work&& work) noexcept {
  try {
    const GpuGuard current(gpu);
    if (!work()) forget_error();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace skymodel::cuda
