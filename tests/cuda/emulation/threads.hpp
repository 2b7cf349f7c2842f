#pragma once

#include <functional>
#include <random>

#include <cuda_runtime.h>

namespace skymodel::emulation {

inline constexpr unsigned most_threads = 1024;
inline constexpr std::size_t most_shared_bytes = 48 << 10;

struct Launch {
  std::function<void()> thread;
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes;
  int gpu;
};

/// Runs every block, one launch at a time. False if a block's threads part ways at a barrier.
bool run(const Launch& launch, std::mt19937& random);

/// Of the launch that is running.
int running_gpu();

}  // namespace skymodel::emulation
