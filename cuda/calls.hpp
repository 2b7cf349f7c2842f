#pragma once

#include <exception>
#include <string_view>

#include <cuda_runtime.h>

// For the few files that call CUDA itself.

namespace skymodel::cuda {

/// Throws a device Error that names the call and the card, unless `status` is success.
void check(cudaError_t status, std::string_view call, int card);

/// Makes a card the thread's current one, and gives the caller's back afterwards.
class OnCard {
 public:
  explicit OnCard(int card);
  OnCard(const OnCard&) = delete;
  OnCard& operator=(const OnCard&) = delete;
  ~OnCard();

 private:
  int card_;
  int previous_ = 0;
};

/// CUDA keeps the last error, and a caller's own check of a later launch would take it for theirs.
inline void forget_error() {
  static_cast<void>(cudaGetLastError());
}

/// `work` returns whether it succeeded. A destructor cannot throw, and a failure here is either one
/// that was already reported, or the runtime having unloaded as the program ends.
template <typename Work>
void tidy_up(int card, Work&& work) noexcept {
  try {
    const OnCard current(card);
    if (!work()) forget_error();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace skymodel::cuda
