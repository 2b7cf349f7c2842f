#pragma once

#include "core/methods/plan.hpp"
#include "cuda/direct/direct.hpp"

namespace skymodel::cuda {

/// Runs a layout of all the channels on some GPUs, in ascending order.
std::unique_ptr<Engine> make_mixture(const Sources& sources, const Layout& layout, double accuracy,
                                     const std::vector<int>& gpus,
                                     const StreamOptions& options = {});

}  // namespace skymodel::cuda
