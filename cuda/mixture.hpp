#pragma once

#include "core/layout.hpp"
#include "cuda/direct.hpp"

namespace skymodel::cuda {

/// Runs a layout of all the channels on some cards, in ascending order.
std::unique_ptr<Engine> make_mixture(const Sources& sources, const Layout& layout, double accuracy,
                                     const std::vector<int>& cards,
                                     const StreamOptions& options = {});

}  // namespace skymodel::cuda
