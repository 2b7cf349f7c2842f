#pragma once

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

}  // namespace skymodel::cuda
