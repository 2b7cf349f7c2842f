#include <algorithm>
#include <numbers>

#include "cpu/delay/clusters.hpp"
#include "cpu/fft.hpp"
#include "cpu/layered_sum.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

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
        taps_(2 * design.kernel.width() * design.kernel.terms()),
        fft_(design.cells) {
    const ChannelRun& run = expansion.run;
    const SpreadingKernel& kernel = design.kernel;
    for (int index = 0; index < 2 * kernel.width() * kernel.terms(); ++index) {
      taps_[index] = static_cast<Real>(kernel.coefficients()[index / 2]);
    }
    axis_ = {design.cells,   run.per_metre(static_cast<double>(carrier_)),
             run.step,       kernel.width(),
             kernel.terms(), taps_.data(),
             &dither_};

    for (std::size_t channel = 0; channel < run.count; ++channel) {
      const double correction = design.correction(run, channel);
      for (std::size_t at = 2 * channel; at < this->weights_.size(); at += 2 * run.count) {
        this->weights_[at] = this->weights_[at + 1] =
            static_cast<Real>(this->weights_[at] * correction);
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
      fft_(grid, spectrum);
      this->weigh(layer, 0, carrier_, spectrum + 2 * (axis_.cells - carrier_), planes);
      this->weigh(layer, carrier_, this->channels_ - carrier_, spectrum, planes);
    }
  }

  Base::Worker make_worker() const override {
    return [this, amplitudes = AlignedArray<Real>(stage_size * this->layers_),
            moments = AlignedArray<Real>(moments_size()), grids = AlignedArray<Real>(grids_size()),
            spectrum = AlignedArray<Real>(2 * axis_.cells)](
               std::span<const Baseline> tile, std::size_t index, Real* planes) mutable {
      const DelayRow<Real> job = {amplitudes.data(), moments.data(), grids.data()};
      if (index == 0 || !by_tile()) spread(by_tile() ? tile : tile.subspan(index, 1), job);
      transform(&grids[by_tile() ? index * grid_size() : 0], spectrum.data(), planes);
    };
  }

  PackedSources<Real> packed_;
  std::vector<Cluster> clusters_;
  std::size_t carrier_;
  alignas(64) Dither<Real> dither_ = make_dither<Real>();
  AlignedArray<Real> taps_;
  DelayAxis<Real> axis_ = {};
  Fft<Real> fft_;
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
