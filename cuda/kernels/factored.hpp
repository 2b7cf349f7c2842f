#pragma once

#include "core/channel_runs.hpp"
#include "cuda/kernels/layers.hpp"

namespace skymodel::cuda {

/// The piece lies within the run.
void enqueue_factored(const Piece& piece, const LayerView& layers, const ChannelRun& run,
                      const Stream& stream);

}  // namespace skymodel::cuda
