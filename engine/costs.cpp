#include "engine/costs.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace skymodel {
namespace {

constexpr double nanosecond = 1e-9;

double in_seconds(double nanoseconds, bool in_float) {
  return nanoseconds * nanosecond * (in_float ? 1 : 2);
}

double smearing_factors(const Sources& sources) {
  return (sources.spin.turning() ? 1 : 0) + (sources.channels.front().width != 0 ? 1 : 0);
}

/// For one source on one row.
double tapering_nanoseconds(const Sources& sources, const Expansion& expansion) {
  if (!expansion.tapered) return 0;
  const double each_node =
      (expansion.shape == ShapeKind::gaussian ? 0.5 : 0.1) + (sources.spin.turning() ? 0.8 : 0);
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
                        lanes * (0.02 * channels + tapering_nanoseconds(sources, expansion)),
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

double grid_seconds(const Sources& sources, const Expansion& expansion, const GridSize& size,
                    bool in_float) {
  const double layers = expansion.rank() * sources.planes.count;
  const double sample = (40 + 12 * std::min(size.planes, 8.0)) * (in_float ? 1 : 2);
  return in_seconds(100 + layers * static_cast<double>(expansion.run.count) * sample, in_float);
}

double tabulating_seconds(const Sources& sources, const Expansion& expansion, const GridSize& size,
                          bool in_float) {
  const double planes = size.planes * expansion.rank() * sources.planes.count;
  const auto count = static_cast<double>(expansion.members.size());
  return 2e-3 + nanosecond * count * (300 + 40 * planes) +
         in_seconds(50 * planes * size.plane_cells, in_float);
}

double storing_seconds(const Sources& sources, std::size_t channels, Method method) {
  const auto samples = static_cast<double>(channels * sources.planes.mixes.size());
  return samples * nanosecond * (method == Method::direct ? 3 : 1.5);
}

double expanding_seconds(const Sources& sources) {
  return 2e-4 + nanosecond * (150 * static_cast<double>(sources.sources.size()) +
                              500 * static_cast<double>(
                                        std::min(sources.terms.size(), sources.sources.size())));
}

}  // namespace skymodel
