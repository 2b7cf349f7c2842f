#pragma once

#include <functional>
#include <span>

#include "core/methods/engine.hpp"

// Ways to give an engine a part of a block.

namespace skymodel {

/// Lets `predict` fill in the usable rows that are `wanted`, some at a time and in double, and
/// stores them.
void through_scratch(const VisibilityBlock& block, Operation operation, int threads,
                     Progress& progress, const std::function<bool(const Baseline&)>& wanted,
                     const std::function<void(const VisibilityBlock&)>& predict);

/// `first` counts the observation's channels.
VisibilityBlock channels_of(VisibilityBlock block, std::size_t first, std::size_t count);

/// There must be some rows, and they must outlive the result.
VisibilityBlock with_baselines(VisibilityBlock block, std::span<const Baseline> rows);

void zero_usable_rows(const VisibilityBlock& block, int threads);

}  // namespace skymodel
