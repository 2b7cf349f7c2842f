#pragma once

#include <memory>

#include "core/methods/plan.hpp"
#include "cuda/runtime/fft.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

/// The tightest accuracy that sums of __sincosf keep. docs/internals/cuda.md derives it.
inline constexpr double tightest_in_float = 8e-6;

inline bool direct_in_float(const Sources& sources, double accuracy) {
  return accuracy >= tightest_in_float && sources.float_suffices(accuracy);
}

std::unique_ptr<ChunkSum> plan_direct(const Sources& sources, double accuracy, int gpu);

/// A plan's transforms on one GPU, by size and by whether they are in float. A method asks for
/// one by adding an empty entry, which is filled once the streams' working space is known.
using Ffts = std::map<std::pair<int, bool>, std::shared_ptr<const Fft>>;

std::unique_ptr<ChunkSum> plan_delay(const Sources& sources, const Part& part, int gpu, Ffts& ffts);

}  // namespace skymodel::cuda
