#pragma once

#include <memory>

#include "core/sky/sources.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::bench {

/// The baseline to beat, from Cotton's 2014 Obit memo on GPU model calculation: one thread for each
/// row and channel, and everything in float. It takes only unpolarised points with flat spectra.
std::unique_ptr<cuda::ChunkSum> plan_memo_sum(const Sources& sources, int gpu);

}  // namespace skymodel::bench
