#pragma once

#include "core/methods/jones/jones_sum.hpp"
#include "cuda/streams/workspace.hpp"

namespace skymodel::cuda {

/// On some GPUs, in ascending order.
std::shared_ptr<const JonesSum> make_jones_sum(const Observation& observation,
                                               const std::vector<int>& gpus,
                                               const StreamOptions& options);

}  // namespace skymodel::cuda
