#include <algorithm>
#include <bit>
#include <numbers>
#include <random>

#include "core/base/arithmetic.hpp"
#include "core/methods/clusters.hpp"
#include "cpu/delay/comb.hpp"
#include "cpu/fft.hpp"
#include "cpu/layered_sum.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

/// A cluster's cells are summed in the working precision. Equal addends round the same way time
/// after time, so a model of many equal fluxes gets smaller clusters.
std::size_t cluster_size_for(const Sources& sources, const Expansion& expansion) {
  constexpr std::size_t largest = 4096;
  constexpr std::size_t most_alike = 512;
  std::vector<std::size_t> alike(1 << 10);  // By the leading bits of the mantissa.
  for (const std::uint32_t member : expansion.members) {
    const Stokes flux =
        sources.brightness[member].in_band(expansion.nodes.front(), sources.terms.data());
    alike[std::bit_cast<std::uint64_t>(flux.i + flux.q + flux.u + flux.v) >> 42 & 1023] += 1;
  }
  const std::size_t size = most_alike * expansion.members.size() / std::ranges::max(alike);
  return std::min(size / stage_size * stage_size, largest);
}

ClusterOrder sort_into_clusters(const Sources& sources, const Expansion& expansion) {
  ClusterOrder order = compact_clusters(
      expansion.members, [&](std::uint32_t member) { return sources.sources[member].direction; },
      cluster_size_for(sources, expansion), stage_size);

  // In any order but a random one, neighbours would wait on one cell, and fluxes that cancel would
  // first add up.
  std::mt19937_64 random;
  for (const Cluster& cluster : order.clusters) {
    std::ranges::shuffle(
        std::span(order.members).subspan(cluster.first, cluster.last - cluster.first), random);
  }
  return order;
}

template <typename Real>
Dither<Real> make_dither() {
  Dither<Real> dither;
  for (std::size_t index = 0; index < dither.size; ++index) {
    dither.turns[index] = std::fmod(static_cast<double>(index) * std::numbers::phi, 1.0);
    dither.cos[index] = static_cast<Real>(std::cos(2 * pi * dither.turns[index]));
    dither.sin[index] = static_cast<Real>(std::sin(2 * pi * dither.turns[index]));
  }
  return dither;
}

template <typename Real>
class Delay : public LayeredSum<Real> {
  using Base = LayeredSum<Real>;

 public:
  Delay(const Sources& sources, const Expansion& expansion, const LayerFluxes& fluxes,
        std::vector<Cluster> clusters, const DelayDesign& design, const Cores& cores)
      : Base(sources.planes, expansion.layering(sources, fluxes), cores, expansion.limits),
        packed_(sources, expansion, fluxes),
        clusters_(std::move(clusters)),
        carrier_(DelayDesign::carrier(expansion.run)),
        taps_(2 * design.kernel.width() * design.kernel.terms()) {
    const ChannelRun& run = expansion.run;
    const SpreadingKernel& kernel = design.kernel;
    for (int index = 0; index < 2 * kernel.width() * kernel.terms(); ++index) {
      taps_[index] = static_cast<Real>(kernel.coefficients()[index / 2]);
    }
    axis_ = {design.cells,     design.carrier_per_metre(run),
             design.step(run), kernel.width(),
             kernel.terms(),   taps_.data(),
             &dither_};
    if (design.comb) {
      comb_.emplace(*design.comb, design.cells,
                    std::span(sources.channels).subspan(run.first, run.count), this->kernels_);
    } else {
      fft_.emplace(design.cells);
    }

    const std::vector<double> corrections = design.corrections(sources, run);
    for (std::size_t channel = 0; channel < run.count; ++channel) {
      for (std::size_t at = 2 * channel; at < this->weights_.size(); at += 2 * run.count) {
        this->weights_[at] = this->weights_[at + 1] =
            static_cast<Real>(this->weights_[at] * corrections[channel]);
      }
    }
    // Rows take turns at a cluster while it is in the cache, as many as leave it room there.
    constexpr std::size_t grid_bytes = 256 << 10;
    this->tile_rows_ = std::clamp<std::size_t>(grid_bytes / (grid_size() * sizeof(Real)), 4, 16);
    const std::size_t worker_bytes = (moments_size() + grids_size()) * sizeof(Real);
    if (worker_bytes > 4 << 20) {
      this->threads_ = static_cast<int>(
          std::clamp<std::size_t>(cores.scratch_bytes / worker_bytes, 1, cores.threads));
    }
  }

 private:
  std::size_t grid_size() const { return 2 * axis_.cells * this->layers_; }
  bool by_tile() const { return clusters_.size() > 2; }
  std::size_t grids_size() const { return grid_size() * (by_tile() ? this->tile_rows_ : 1); }
  std::size_t moments_size() const {
    return (axis_.cells + 2 * axis_.width + 4) * 2 * axis_.moments * this->layers_ +
           repeated_cell_bytes;
  }

  void spread(std::span<const Baseline> rows, const DelayRow<Real>& job) const {
    std::fill_n(job.grids, rows.size() * grid_size(), 0);
    for (const Cluster& cluster : clusters_) {
      for (std::size_t index = 0; index < rows.size(); ++index) {
        this->kernels_.delay(packed_.view(), rows[index], cluster, axis_,
                             {job.amplitudes, job.moments, job.grids + index * grid_size()});
      }
    }
  }

  void transform(Real* grid, Real* spectrum, Real* planes) const {
    for (int layer = 0; layer < this->layers_; ++layer, grid += 2 * axis_.cells) {
      fft_.value()(grid, spectrum);
      this->weigh(layer, 0, carrier_, spectrum + 2 * (axis_.cells - carrier_), planes);
      this->weigh(layer, carrier_, this->channels_ - carrier_, spectrum, planes);
    }
  }

  void interpolate(const CombTransform<Real>& comb, const Baseline& row, const Real* grid,
                   Real* scratch, Real* planes) const {
    for (int layer = 0; layer < this->layers_; ++layer, grid += 2 * axis_.cells) {
      this->weigh(layer, 0, this->channels_, comb.at_channels(row, grid, scratch), planes);
    }
    for (int layer = 0; layer < this->layers_;
         layer += this->rank_, planes += 2 * this->padded_channels_) {
      comb.turn(row, planes);
    }
  }

  Base::Worker make_worker() const override {
    return [this, amplitudes = AlignedArray<Real>(stage_size * this->layers_),
            moments = AlignedArray<Real>(moments_size()), grids = AlignedArray<Real>(grids_size()),
            scratch = AlignedArray<Real>(comb_ ? comb_->scratch_size() : 2 * axis_.cells)](
               std::span<const Baseline> tile, std::size_t index, Real* planes) mutable {
      const DelayRow<Real> job = {amplitudes.data(), moments.data(), grids.data()};
      if (index == 0 || !by_tile()) spread(by_tile() ? tile : tile.subspan(index, 1), job);
      Real* const grid = &grids[by_tile() ? index * grid_size() : 0];
      comb_ ? interpolate(*comb_, tile[index], grid, scratch.data(), planes)
            : transform(grid, scratch.data(), planes);
    };
  }

  PackedSources<Real> packed_;
  std::vector<Cluster> clusters_;
  std::size_t carrier_;
  alignas(64) Dither<Real> dither_ = make_dither<Real>();
  AlignedArray<Real> taps_;
  DelayAxis<Real> axis_ = {};
  std::optional<Fft<Real>> fft_;  ///< For even channels.
  std::optional<CombTransform<Real>> comb_;
};

}  // namespace

std::unique_ptr<RowSum> make_delay(const Sources& sources, const Part& part, const Cores& cores) {
  const ClusterOrder& order = *part.orders->for_delay.get(
      [&] { return std::make_unique<ClusterOrder>(sort_into_clusters(sources, part.expansion)); });
  Expansion sorted = part.expansion;
  sorted.members = order.members;
  const LayerFluxes fluxes(sources, sorted);
  const DelayDesign& design = part.delay.value();
  if (part.in_float)
    return std::make_unique<Delay<float>>(sources, sorted, fluxes, order.clusters, design, cores);
  return std::make_unique<Delay<double>>(sources, sorted, fluxes, order.clusters, design, cores);
}

}  // namespace skymodel::cpu
