#include "cpu/layered_engine.hpp"

#include <algorithm>

#include <omp.h>

#include "core/base/arithmetic.hpp"
#include "cpu/correlations.hpp"

namespace skymodel::cpu {

template <typename Real>
LayeredEngine<Real>::LayeredEngine(const StokesPlanes& planes, const Layering& layering,
                                   const Cores& cores)
    : channels_(layering.channels),
      rank_(layering.rank),
      layers_(rank_ * planes.count),
      kernels_(cores.isa.kernels<Real>()),
      padded_channels_(round_up(channels_, factored_granule)),
      threads_(cores.threads),
      planes_(planes),
      sources_(layering.sources) {
  for (const double value : layering.curves)
    weights_.insert(weights_.end(), 2, static_cast<Real>(value));

  std::vector<double> sums(2 * padded_channels_ * planes_.count);
  for (int layer = 0; layer < layers_; ++layer) {
    const auto [plane, node] = std::div(layer, rank_);
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      sums[2 * (plane * padded_channels_ + channel)] +=
          layering.totals[layer] * layering.curves[node * channels_ + channel];
    }
  }
  at_origin_.assign(sums.begin(), sums.end());
}

template <typename Real>
void LayeredEngine<Real>::weigh(int layer, std::size_t first, std::size_t count, const Real* values,
                                Real* planes) const {
  const auto [plane, node] = std::div(layer, rank_);
  kernels_.weigh(planes + 2 * (plane * padded_channels_ + first), node > 0, values,
                 &weights_[2 * (node * channels_ + first)], 2 * count);
}

template <typename Real>
void LayeredEngine<Real>::apply(const VisibilityBlock& block, Operation operation,
                                Progress& progress) const {
  const auto shape = shape_of(block);
  const std::size_t tile_rows = std::clamp<std::size_t>(shape[0] / 8 / threads_, 1, tile_rows_);
  const std::size_t tiles = divide_up(shape[0], tile_rows);
  const std::size_t plane_size = 2 * padded_channels_;

  const std::vector<std::size_t> order = order_of(block);
  const CorrelationStage stage(planes_);

  // Allocated here, because an exception may not leave the parallel region.
  struct Thread {
    std::unique_ptr<Worker> worker;
    AlignedArray<Real> planes;
    std::vector<Baseline> baselines;
    std::vector<std::size_t> rows;
  };
  std::vector<Thread> threads;
  while (threads.size() < std::min<std::size_t>(threads_, tiles)) {
    threads.push_back({make_worker(), AlignedArray<Real>(planes_.count * plane_size),
                       std::vector<Baseline>(tile_rows), std::vector<std::size_t>(tile_rows)});
  }

#pragma omp parallel for schedule(dynamic) num_threads(static_cast <int>(threads.size()))
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    if (!progress.advance(0)) continue;
    Thread& own = threads[omp_get_thread_num()];
    std::size_t count = 0;
    for (std::size_t at = tile * tile_rows; at < std::min(shape[0], (tile + 1) * tile_rows); ++at) {
      own.rows[count] = order.empty() ? at : order[at];
      own.baselines[count] = baseline_of(block, own.rows[count]);
      if (own.baselines[count].usable() && accepts(own.baselines[count])) ++count;
    }
    own.worker->start(std::span(own.baselines).first(count));
    for (std::size_t index = 0; index < count; ++index) {
      const bool zero = own.baselines[index].zero();
      if (!zero) own.worker->finish(index, own.baselines[index], own.planes.data());
      const Real* const planes = zero ? at_origin_.data() : own.planes.data();
      store_correlations<Real>(
          stage, {own.rows[index], own.baselines[index], {0, shape[1]}, planes, plane_size}, block,
          operation);
    }
    std::ignore = progress.advance(count * shape[1] * sources_);
  }
}

template class LayeredEngine<float>;
template class LayeredEngine<double>;

}  // namespace skymodel::cpu
