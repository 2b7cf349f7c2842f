#pragma once

#include <memory>

#include "core/sky/sources.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

/// The tightest accuracy that sums of __sincosf keep. docs/gpu.md derives it.
inline constexpr double tightest_in_float = 8e-6;

inline bool direct_in_float(const Sources& sources, double accuracy) {
  return accuracy >= tightest_in_float && sources.float_suffices(accuracy);
}

std::unique_ptr<ChunkSum> plan_direct(const Sources& sources, double accuracy, int gpu);

}  // namespace skymodel::cuda
