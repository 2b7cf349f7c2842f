#include "core/methods/delay_design.hpp"

#include <algorithm>
#include <bit>

namespace skymodel {
namespace {

/// The next of 2^k, 5 x 2^k and 3 x 2^k, which have the fastest FFTs.
std::size_t quick_size_from(double least) {
  const std::size_t wanted = std::max<std::size_t>(static_cast<std::size_t>(std::ceil(least)), 32);
  const std::size_t eighth = std::bit_ceil(wanted) / 8;
  return eighth * (wanted <= 5 * eighth ? 5 : wanted <= 6 * eighth ? 6 : 8);
}

/// Of the comb.
constexpr double comb_oversampling = 2;

std::optional<SpreadingKernel> spreading_kernel(double oversampling, const ErrorBudget& budget,
                                                bool in_float) {
  const double tolerance = budget.per_term() / 2;
  return SpreadingKernel::design(oversampling, tolerance, in_float || tolerance > 1e-7 ? 8 : 12,
                                 true);
}

}  // namespace

std::size_t Comb::cells_for(const Baseline& row) const {
  const double cells = 2 * comb_oversampling * (box.spread(row) / cell_metres + margin);
  return std::bit_ceil(std::max(static_cast<std::size_t>(std::min(cells, 1e9)), fewest_cells));
}

double Comb::longest_path(std::size_t cells) const {
  return (static_cast<double>(cells) / (2 * comb_oversampling) - margin) * cell_metres;
}

std::vector<double> Comb::corrections(std::size_t cells) const {
  std::vector<double> all(cells / 4 + 1);
  for (std::size_t cell = 0; cell < all.size(); ++cell) {
    all[cell] = kernel.correction(static_cast<double>(cell) / static_cast<double>(cells));
  }
  return all;
}

Comb::Taps Comb::taps_for(double per_metre, std::size_t cells) const {
  const double place =
      static_cast<double>(cells) * (per_metre - carrier) * cell_metres - 0.5 * (kernel.width() - 1);
  Taps taps = {static_cast<std::int32_t>(std::lround(place)), {}};
  for (int tap = 0; tap < kernel.width(); ++tap)
    taps.weights[tap] = kernel.weight(tap, place - taps.first);
  return taps;
}

std::vector<double> DelayDesign::corrections(const Sources& sources, const ChannelRun& run) const {
  std::vector<double> all(run.count);
  for (std::size_t channel = 0; channel < run.count; ++channel) {
    const double offset = static_cast<double>(channel) - static_cast<double>(carrier(run));
    all[channel] = kernel.correction(
        comb ? (sources.channels[run.first + channel].per_metre - comb->carrier) * comb->cell_metres
             : offset / static_cast<double>(cells));
  }
  return all;
}

double DelayDesign::gain(const ChannelRun& run) const {
  // A comb's own correction is largest for the outermost sources, but its taps average two cells or
  // more.
  if (comb) return kernel.correction(0.25) * comb->kernel.correction(0.25) / 2;
  return kernel.correction(static_cast<double>(carrier(run)) / static_cast<double>(cells));
}

std::optional<DelayDesign> DelayDesign::with_comb(const Sources& sources, const Expansion& group,
                                                  const ErrorBudget& budget, bool in_float,
                                                  std::span<const Baseline> rows,
                                                  std::size_t most_cells) {
  const double lowest = sources.channels[group.run.lowest].per_metre;
  const double highest = sources.channels[group.run.highest].per_metre;
  // Rounding may leave the carrier nearer to one end.
  const double carrier = (lowest + highest) / 2;
  const double span = 2 * std::max(highest - carrier, carrier - lowest);
  for (const double oversampling : {2.0, 2.5, 3.0}) {
    const auto spreading = spreading_kernel(oversampling, budget, in_float);
    if (!spreading) continue;
    // The spreading's correction magnifies the interpolation's error.
    const double tolerance = budget.per_term() / 6 / spreading->correction(0.5 / oversampling);
    const auto interpolating = SpreadingKernel::design(comb_oversampling, tolerance, 14, false);
    if (!interpolating || interpolating->width() > 16) return {};
    Comb comb = {
        DirectionBox::around(
            group.members, [&](std::uint32_t member) { return sources.sources[member].direction; }),
        carrier, 1 / (oversampling * span), spreading->width() / 2.0 + 2, *interpolating};
    std::size_t cells = Comb::fewest_cells;
    for (const auto& [u, v, w, interval, antenna1, antenna2] : rows) {
      // The margin is for rows that the sample missed.
      cells = std::clamp(comb.cells_for({1.2 * u, 1.2 * v, 1.2 * w}), cells, most_cells);
      comb.mean_cells += static_cast<double>(std::min(comb.cells_for({u, v, w}), most_cells)) /
                         static_cast<double>(rows.size());
    }
    return DelayDesign{cells, *spreading, std::move(comb)};
  }
  return {};
}

std::optional<DelayDesign> DelayDesign::make(const ChannelRun& run, const ErrorBudget& budget,
                                             bool in_float) {
  const auto channels = static_cast<double>(run.count);
  // A coarser grid needs a larger correction at the run's ends, which magnifies rounding.
  const double headroom = budget.error / budget.spread;
  const double coarsest = headroom >= 1e-3 ? 1.25 : headroom >= 1e-4 ? 1.5 : 2;
  for (const double oversampling : {1.25, 1.5, 2.0, 2.5, 3.0}) {
    if (oversampling < coarsest) continue;
    // Layers of a multiple of eight cells all start on cache lines.
    const std::size_t cells = quick_size_from(oversampling * channels);
    const double actual = std::min(static_cast<double>(cells) / channels, 8.0);
    if (auto kernel = spreading_kernel(actual, budget, in_float)) {
      return DelayDesign{cells, *std::move(kernel)};
    }
  }
  return {};
}

}  // namespace skymodel
