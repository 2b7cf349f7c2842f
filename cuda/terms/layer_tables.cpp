#include "cuda/terms/layer_tables.hpp"

#include <algorithm>
#include <complex>
#include <random>
#include <utility>

#include "core/base/arithmetic.hpp"

namespace skymodel::cuda {
namespace {

template <typename Real>
std::vector<Complex<Real>> amplitudes_undoing(const std::vector<LayerSource>& members,
                                              bool gaussian, const std::vector<double>& fluxes) {
  std::vector<Complex<Real>> amplitudes(fluxes.size());
  for (std::size_t source = 0; source < members.size(); ++source) {
    const double turns = members[source].dither * 0x1p-32;
    const auto undo = std::polar(gaussian ? std::exp2(turns) : 1, -2 * pi * turns);
    for (std::size_t at = source; at < fluxes.size(); at += members.size()) {
      amplitudes[at] = {static_cast<Real>(fluxes[at] * undo.real()),
                        static_cast<Real>(fluxes[at] * undo.imag())};
    }
  }
  return amplitudes;
}

}  // namespace

ScaledFluxes::ScaledFluxes(const Sources& sources, const Expansion& expansion)
    : LayerFluxes(sources, expansion) {
  double largest = 0;
  for (const double flux : values) largest = std::max(largest, std::abs(flux));
  if (largest > 0) unit = std::ldexp(1, std::ilogb(largest));
  for (double& flux : values) flux /= unit;
}

std::size_t Tables::append(std::span<const std::byte> bytes) {
  const std::size_t offset = round_up(bytes_.size(), 128);  // A line of the GPU's cache.
  bytes_.resize(offset);
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  return offset;
}

void Tables::upload(int gpu) {
  on_gpu_ = Buffer::upload(gpu, std::exchange(bytes_, {}));
  for (const auto& set : std::exchange(setters_, {})) set(on_gpu_->data());
}

void describe_layers(const Sources& sources, const Part& part, const ScaledFluxes& fluxes,
                     LayerView& view, Tables& tables) {
  const Expansion& expansion = part.expansion;
  const bool gaussian = expansion.shape == ShapeKind::gaussian;
  std::vector<LayerSource> members;
  std::vector<Ellipse> ellipses;
  std::mt19937 random;  // The default seed, so that results repeat.
  for (const std::uint32_t member : expansion.members) {
    const auto& [direction, ellipse] = sources.sources[member];
    const bool dithered = part.in_float && !members.empty();  // One alone needs none.
    members.push_back({direction, dithered ? static_cast<std::uint32_t>(random()) : 0});
    if (gaussian) ellipses.push_back(ellipse);
  }
  view = {.sources = static_cast<int>(members.size()),
          .rank = expansion.rank(),
          .run_channels = static_cast<int>(expansion.run.count),
          .in_float = part.in_float,
          .smeared = sources.earth.turning() || expansion.nodes.front().width != 0,
          .earth = sources.earth,
          .unit = fluxes.unit};
  tables.add(view.members, members);
  tables.add(view.ellipses, ellipses);
  tables.add(view.nodes, expansion.nodes);
  tables.add(view.curves, expansion.curves(sources));
  if (part.in_float) {
    tables.add(view.amplitudes, amplitudes_undoing<float>(members, gaussian, fluxes.values));
  } else {
    tables.add(view.amplitudes, amplitudes_undoing<double>(members, gaussian, fluxes.values));
  }
}

}  // namespace skymodel::cuda
