#pragma once

#include <algorithm>

#include "core/methods/channel_runs.hpp"

namespace skymodel {

/// What the accuracy contract allows on a run of channels, and the sizes that errors scale with.
/// All are in Jy.
struct ErrorBudget {
  ErrorBudget() = default;
  /// For all but the sources `apart`, which must ascend.
  ErrorBudget(const Sources& sources, const ChannelRun& run, double accuracy,
              const SourceIndices& apart = {});

  /// The relative error that every term may have, even if they all add up in step.
  double per_term() const { return sum > 0 ? error / sum : 1; }

  /// The flux of a group, of that sum, which the other groups could cancel.
  double cancellable(double group_sum) const { return std::min(group_sum, sum - group_sum); }

  bool in_range_of_float() const { return spread >= 1e-12 && sum <= 1e25; }

  /// What float's rounding of a grid comes to.
  double grid_rounding() const { return std::max(6e-6 * spread, 2e-7 * nearby); }

  double error = 0;   ///< At any sample, whatever the visibilities turn out to be.
  double sum = 0;     ///< Of each source's greatest flux.
  double spread = 0;  ///< The greatest root-sum-square of the fluxes at one channel.
  /// For a grid: how large the transform may be beside the rows, whatever it is at them.
  double nearby = 0;
};

/// The few sources, if any, that outshine the whole model at only one end of a run. Errors scale
/// with their greatest flux, so beside them all the others would need far more precision.
SourceIndices steep_sources(const Sources& sources, const ChannelRun& run, double accuracy,
                            const ErrorBudget& budget);

}  // namespace skymodel
