#include "engine/costs.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace skymodel {
namespace {

constexpr double nanosecond = 1e-9;

double in_seconds(double nanoseconds, bool in_float) {
  return nanoseconds * nanosecond * (in_float ? 1 : 2);
}

double smearing_factors(const Sources& sources) {
  return (sources.earth.turning() ? 1 : 0) + (sources.channels.front().width != 0 ? 1 : 0);
}

/// For one source on one row.
double tapering_nanoseconds(const Sources& sources, const Expansion& expansion) {
  if (!expansion.tapered) return 0;
  const double each_node =
      (expansion.shape == ShapeKind::gaussian ? 0.5 : 0.1) + (sources.earth.turning() ? 0.8 : 0);
  return 0.8 + each_node * expansion.rank();
}

}  // namespace

double direct_seconds(const Sources& sources, std::size_t count, ShapeKind shape,
                      std::size_t channels, bool in_float) {
  const double taper = shape == ShapeKind::point ? 0 : shape == ShapeKind::gaussian ? 0.3 : 100;
  const double term = 0.45 + 0.05 * sources.planes.count + taper + smearing_factors(sources);
  return in_seconds(static_cast<double>(count) * (0.3 + term * static_cast<double>(channels)),
                    in_float);
}

double factored_seconds(const Sources& sources, const Expansion& expansion, bool in_float) {
  const double layers = expansion.rank() * sources.planes.count;
  const auto channels = static_cast<double>(round_up(expansion.run.count, 128));
  const auto count = static_cast<double>(expansion.members.size());
  const auto lanes = static_cast<double>(round_up(expansion.members.size(), 16));
  return in_seconds(60 + count * (7 + 0.04 * channels * layers) + 0.25 * channels * layers +
                        lanes * (1 + 0.01 * channels + tapering_nanoseconds(sources, expansion)),
                    in_float);
}

double delay_seconds(const Sources& sources, const Expansion& expansion, const DelayDesign& design,
                     bool in_float) {
  const double layers = expansion.rank() * sources.planes.count;
  const auto cells = static_cast<double>(design.cells);
  const double source = 2.8 + 1.5 * layers + tapering_nanoseconds(sources, expansion);
  return in_seconds(static_cast<double>(expansion.members.size()) * source +
                        layers * (200 + cells * (2 + 0.3 * std::log2(cells))),
                    in_float);
}

double degridded_points(const GridWork& work, const GridReach& reach, const Baseline& row) {
  const double band = std::abs(work.channels.back().per_metre - work.channels.front().per_metre);
  const double half_turns = pi * band * reach.spread_of_lines(row);
  const double thinned = std::max(1.2 * half_turns + 20, 2.1 * half_turns - 17);
  return std::min(thinned, static_cast<double>(work.channels.size())) *
         reach.points_in_time(reach.drift_of(row)) * reach.points_in_channel(row, reach.widest);
}

double grid_seconds(const GridWork& work, const GridDesign& design, double readings,
                    std::size_t sweeps) {
  const auto channels = static_cast<double>(work.channels.size());
  const double side = std::max(design.axes[0].width, 8) / 8.0;
  const double reading = 12 + 5 * side * side * design.axes[2].width;
  const double each_sweep = 150 + 3 * readings + channels * (1 + 0.06 * std::min(readings, 48.0));
  return in_seconds(work.layers * (readings * reading + static_cast<double>(sweeps) * each_sweep),
                    work.in_float);
}

double transform_seconds(const GridWork& work, const GridDesign& design) {
  const auto count = [](std::size_t each) { return static_cast<double>(each); };
  const double transformed = count(design.sky_side(1) * design.fft_sizes[0]) +
                             count(design.axes[0].count * design.fft_sizes[1]);
  const double sky = 4 * count(design.sky_side(0) * design.sky_side(1)) + 40 * count(work.points);
  const double pair = nanosecond * sky +
                      in_seconds(6 * transformed + 8 * count(design.plane_cells()), work.in_float);
  return 1e-3 + nanosecond * 120 * count(work.points) + work.layers * count(design.pairs()) * pair;
}

double storing_seconds(const Setting& setting, std::size_t channels, Method method) {
  const auto samples = static_cast<double>(channels * setting.planes.mixes.size());
  return samples * nanosecond * (method == Method::direct ? 3 : 1.5);
}

double stripping_seconds(std::size_t points) {
  return 600 * nanosecond * static_cast<double>(points);
}

double strip_seconds(std::size_t points, std::size_t channels, int layers) {
  const double each = std::min(static_cast<double>(channels), 6.0 + 3 * layers);
  return nanosecond * each * static_cast<double>(points);
}

double expanding_seconds(const Sources& sources) {
  return 2e-4 + nanosecond * (150 * static_cast<double>(sources.sources.size()) +
                              500 * static_cast<double>(
                                        std::min(sources.terms.size(), sources.sources.size())));
}

}  // namespace skymodel
