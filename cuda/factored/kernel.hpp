#pragma once

#include "core/methods/channel_runs.hpp"
#include "cuda/terms/layers.hpp"

namespace skymodel::cuda {

/// The chunk lies within the run.
void enqueue_factored(const Chunk& chunk, const LayerView& layers, const ChannelRun& run,
                      const Stream& stream);

}  // namespace skymodel::cuda
