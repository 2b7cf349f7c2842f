#pragma once

#include "core/methods/plan.hpp"
#include "cuda/streams/workspace.hpp"

namespace skymodel::cuda {

/// Runs a plan of all the channels on some GPUs, in ascending order.
std::unique_ptr<Engine> make_executor(const Sources& sources, const Plan& plan, double accuracy,
                                      const std::vector<int>& gpus,
                                      const StreamOptions& options = {});

}  // namespace skymodel::cuda
