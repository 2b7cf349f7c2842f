#pragma once

#include "core/channel_runs.hpp"

namespace skymodel {

/// What the accuracy contract allows on a run of channels, and the sizes that errors scale with.
/// All are in Jy.
struct Allowance {
  Allowance() = default;
  Allowance(const Sources& sources, const ChannelRun& run, double accuracy);

  /// The relative error that every term may have, even if they all add up in step.
  double per_term() const { return sum > 0 ? error / sum : 1; }

  double error = 0;   ///< At any sample, whatever the visibilities turn out to be.
  double sum = 0;     ///< Of each source's greatest flux.
  double spread = 0;  ///< The greatest root-sum-square of the fluxes at one channel.
};

}  // namespace skymodel
