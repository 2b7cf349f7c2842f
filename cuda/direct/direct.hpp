#pragma once

#include <memory>
#include <vector>

#include "core/methods/engine.hpp"
#include "core/sky/sources.hpp"
#include "cuda/streams/chunk.hpp"
#include "cuda/streams/workspace.hpp"

namespace skymodel::cuda {

/// The tightest accuracy that sums of __sincosf keep. docs/gpu.md derives it.
inline constexpr double tightest_in_float = 8e-6;

inline bool direct_in_float(const Sources& sources, double accuracy) {
  return accuracy >= tightest_in_float && sources.float_suffices(accuracy);
}

std::unique_ptr<ChunkSum> plan_direct(const Sources& sources, double accuracy, int gpu);

/// The direct method on some GPUs, in ascending order.
std::unique_ptr<Engine> make_direct(const Sources& sources, double accuracy,
                                    const std::vector<int>& gpus,
                                    const StreamOptions& options = {});

}  // namespace skymodel::cuda
