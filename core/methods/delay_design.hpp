#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "core/methods/expansion.hpp"
#include "core/methods/spreading_kernel.hpp"

namespace skymodel {

/// Holds some directions.
struct DirectionBox {
  /// `direction_of` gives each one's Cosines.
  static DirectionBox around(const auto& all, const auto& direction_of) {
    DirectionBox box;
    for (const auto axis : {&Cosines::l, &Cosines::m, &Cosines::n_minus_1}) {
      const auto of = [&](const auto& each) { return direction_of(each).*axis; };
      double least = INFINITY;
      double most = -least;
      for (const auto& each : all) {
        least = std::min(least, of(each));
        most = std::max(most, of(each));
      }
      box.centre.*axis = (least + most) / 2;
      box.half_size.*axis = (most - least) / 2;
    }
    return box;
  }

  double centre_path(const Baseline& row) const {
    return row.u * centre.l + row.v * centre.m + row.w * centre.n_minus_1;
  }
  /// The most that a path in the box differs from the centre's.
  double spread(const Baseline& row) const {
    return std::abs(row.u) * half_size.l + std::abs(row.v) * half_size.m +
           std::abs(row.w) * half_size.n_minus_1;
  }

  Cosines centre = {};
  Cosines half_size = {};
};

/// For uneven channels. A row's spectrum is band-limited by its spread of delays, so the FFT gives
/// it on an even comb of frequencies, from which the channels are interpolated. The comb has as
/// many points as the FFT has cells, and a short row needs few.
struct Comb {
  static constexpr std::size_t fewest_cells = 64;

  /// A power of two.
  std::size_t cells_for(const Baseline& row) const;
  /// Of the widest spread of paths that so many cells serve.
  double longest_path(std::size_t cells) const;

  /// What the delays are multiplied by before an FFT of so many cells, from the middle one
  /// outwards.
  std::vector<double> corrections(std::size_t cells) const;

  /// The points of the comb that make a channel. The first is counted from the carrier's.
  struct Taps {
    std::int32_t first;
    std::array<double, 16> weights;
  };
  Taps taps_for(double per_metre, std::size_t cells) const;

  DirectionBox box;
  double carrier;      ///< The middle of the band, in wavelengths a metre.
  double cell_metres;  ///< Of path.
  double margin;       ///< The cells that spreading reaches beyond a source's own place.
  SpreadingKernel kernel;
  double mean_cells = 0;  ///< Over the typical rows.
};

/// The delay method's grid and kernel for one run of channels, on any device.
struct DelayDesign {
  /// Spends half of the error budget. Empty if no kernel is good enough.
  static std::optional<DelayDesign> make(const ChannelRun& run, const ErrorBudget& budget,
                                         bool in_float);

  /// With a comb that serves these rows, as far as it can. That spends another quarter.
  static std::optional<DelayDesign> with_comb(const Sources& sources, const Expansion& group,
                                              const ErrorBudget& budget, bool in_float,
                                              std::span<const Baseline> rows,
                                              std::size_t most_cells);

  /// Without a comb, the channel whose phase is exact, and from which the others are counted.
  static std::size_t carrier(const ChannelRun& run) { return run.count / 2; }

  /// The frequency whose phase is exact, and the step between the FFT's outputs, in wavelengths a
  /// metre.
  double carrier_per_metre(const ChannelRun& run) const {
    return comb ? comb->carrier : run.per_metre(static_cast<double>(carrier(run)));
  }
  double step(const ChannelRun& run) const {
    return comb ? 1 / (comb->cell_metres * static_cast<double>(cells)) : run.step;
  }

  /// What the FFT's output is multiplied by, at each of the run's channels.
  std::vector<double> corrections(const Sources& sources, const ChannelRun& run) const;
  /// About how much the corrections magnify rounding, at the ends of the run.
  double gain(const ChannelRun& run) const;

  std::size_t cells;
  SpreadingKernel kernel;  ///< Of odd width, with 8 terms, or 12 in double.
  std::optional<Comb> comb = {};
};

}  // namespace skymodel
