// What each method costs on one nominal core. docs/internals/methods.md explains the figures, and
// derives the limits of float.

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "cpu/isa.hpp"
#include "engine/costs/cost_model.hpp"

namespace skymodel {
namespace {

constexpr double nanosecond = 1e-9;

double in_seconds(double nanoseconds, bool in_float) {
  return nanoseconds * nanosecond * (in_float ? 1 : 2);
}

/// For one source on one row.
double tapering_nanoseconds(const Sources& sources, const Expansion& group) {
  if (!group.tapered) return 0;
  const double each_node =
      (group.shape == ShapeKind::gaussian ? 0.5 : 0.1) + (sources.earth.turning() ? 0.8 : 0);
  return 0.8 + each_node * group.rank();
}

class CpuCosts : public CostModel {
 public:
  CpuCosts() : CostModel({.sample_seconds = 1.5 * nanosecond}) {}

  bool direct_in_float(const Sources& sources, double accuracy) const override {
    return sources.float_suffices(accuracy);
  }

  bool layers_in_float(Method method, const Expansion& group, const ErrorBudget& budget,
                       const std::optional<DelayDesign>& /*design*/) const override {
    const double in_step = method == Method::factored ? 3e-7 : 2.5e-8;
    return budget.in_range_of_float() &&
           std::max({3e-6 * budget.spread, in_step * group.sum,
                     2e-7 * budget.cancellable(group.sum)}) <= budget.error;
  }

  std::size_t most_comb_cells(std::size_t /*channels*/) const override { return 1 << 15; }

  double direct_seconds(const Sources& sources, std::size_t count, ShapeKind shape,
                        std::size_t channels, bool in_float) const override {
    double taper = is_round(shape) ? 100 : shape == ShapeKind::gaussian ? 0.3 : 0;
    if (shape == ShapeKind::shapelet) taper = 5 + 0.1 * shapelet_entries(sources, count);
    const double smearing =
        (sources.earth.turning() ? 1 : 0) + (sources.channels.front().width != 0 ? 1 : 0);
    const double term = 0.45 + 0.05 * sources.planes.count + taper + smearing;
    return in_seconds(static_cast<double>(count) * (0.3 + term * static_cast<double>(channels)),
                      in_float);
  }

  double factored_seconds(const Sources& sources, const Expansion& group,
                          bool in_float) const override {
    const double layers = group.rank() * sources.planes.count;
    const auto channels = static_cast<double>(round_up(group.run.count, 128));
    const auto count = static_cast<double>(group.members.size());
    const auto lanes = static_cast<double>(round_up(group.members.size(), 16));
    return in_seconds(60 + count * (7 + 0.04 * channels * layers) + 0.25 * channels * layers +
                          lanes * (1 + 0.01 * channels + tapering_nanoseconds(sources, group)),
                      in_float);
  }

  double delay_seconds(const Sources& sources, const Expansion& group, const DelayDesign& design,
                       bool in_float) const override {
    const double layers = group.rank() * sources.planes.count;
    const double cells = design.comb ? design.comb->mean_cells : static_cast<double>(design.cells);
    const double interpolating = design.comb ? 3 * static_cast<double>(group.run.count) +
                                                   0.1 * static_cast<double>(design.cells)
                                             : 0;
    const double source = 2.3 + 0.7 * layers + tapering_nanoseconds(sources, group);
    return in_seconds(static_cast<double>(group.members.size()) * source +
                          layers * (200 + interpolating + cells * (2 + 0.3 * std::log2(cells))),
                      in_float);
  }

  double degridded_frequencies(const GridWork& work, const GridReach& reach,
                               const Baseline& row) const override {
    const double span = std::abs(work.channels.back().per_metre - work.channels.front().per_metre);
    const double half_turns = pi * span * reach.spread_of_lines(row);
    const double thinned = std::max(1.2 * half_turns + 18, 1.7 * half_turns - 12);
    return std::min(thinned, static_cast<double>(work.channels.size()));
  }

  double degrid_seconds(const GridWork& work, const GridDesign& design, double interpolations,
                        std::size_t sweeps) const override {
    const auto channels = static_cast<double>(work.channels.size());
    const double side = std::max(design.axes[0].width, 8) / 8.0;
    const double each = 15 + 7.5 * side * side * design.axes[2].width;
    const double each_sweep =
        150 + 3 * interpolations + channels * (1 + 0.06 * std::min(interpolations, 72.0));
    return in_seconds(
        work.layers * (interpolations * each + static_cast<double>(sweeps) * each_sweep),
        work.in_float);
  }

  double transform_seconds(const GridWork& work, const GridDesign& design) const override {
    const auto count = [](std::size_t each) { return static_cast<double>(each); };
    const double transformed = count(design.sky_side(1) * design.fft_sizes[0]) +
                               count(design.axes[0].count * design.fft_sizes[1]);
    double sky = (work.points > 0 ? 1.5 : 3.5) * count(design.sky_side(0) * design.sky_side(1)) +
                 65 * count(work.points);
    if (design.gaussian_kernel) sky += 80 * count(work.points) + 0.4 * work.gaussian_cells(design);
    const double pair =
        nanosecond * sky +
        in_seconds(3.5 * transformed + 12 * count(design.w_plane_cells()), work.in_float);
    return 1e-3 + nanosecond * 120 * count(work.points) +
           work.layers * count(design.pairs()) * pair;
  }
};

}  // namespace

const CostModel& cpu_costs() {
  static const CpuCosts costs;
  return costs;
}

double nominal_cores(int threads) {
  return threads * cpu::available_isas().front().speed;
}

double expanding_seconds(const Sources& sources) {
  const auto count = static_cast<double>(sources.sources.size());
  const double with_spectra = std::min(static_cast<double>(sources.terms.size()), count);
  return 2e-4 + nanosecond * (150 * count + 500 * with_spectra);
}

double pixel_conversion_seconds(std::size_t points) {
  return 600 * nanosecond * static_cast<double>(points);
}

double pixel_sum_seconds(std::size_t points, std::size_t channels, int layers) {
  const double each = std::min(static_cast<double>(channels), 6.0 + 3 * layers);
  return nanosecond * each * static_cast<double>(points);
}

}  // namespace skymodel
