#pragma once

#include <span>

#include "core/base/index_range.hpp"
#include "core/methods/engine.hpp"

// Ways to give an engine a part of a block.

namespace skymodel {

/// A block's channels, as the observation counts them.
inline IndexRange channels_of(const VisibilityBlock& block) {
  return {block.first_channel, shape_of(block)[1]};
}

VisibilityBlock with_channels(VisibilityBlock block, IndexRange channels);

/// There must be some rows, and they must outlive the result. They are not read here.
VisibilityBlock with_baselines(VisibilityBlock block, std::span<const Baseline> rows);

void zero_usable_rows(const VisibilityBlock& block, int threads);

}  // namespace skymodel
