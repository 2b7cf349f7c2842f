#pragma once

#include <optional>

#include "core/methods/expansion.hpp"
#include "core/methods/spreading_kernel.hpp"

namespace skymodel {

/// The delay method's grid and kernel for one run of channels, on any device.
struct DelayDesign {
  /// Spends half of the error budget. Empty if no kernel is good enough.
  static std::optional<DelayDesign> make(const ChannelRun& run, const ErrorBudget& budget,
                                         bool in_float);

  /// The channel whose phase is exact, and from which the others are counted.
  static std::size_t carrier(const ChannelRun& run) { return run.count / 2; }

  /// What the FFT's output is multiplied by, at one of the run's channels.
  double correction(const ChannelRun& run, std::size_t channel) const {
    const double offset = static_cast<double>(channel) - static_cast<double>(carrier(run));
    return kernel.correction(offset / static_cast<double>(cells));
  }

  std::size_t cells;
  SpreadingKernel kernel;  ///< Of odd width, with 8 terms, or 12 in double.
};

}  // namespace skymodel
