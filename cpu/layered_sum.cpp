#include "cpu/layered_sum.hpp"

#include <algorithm>
#include <utility>

#include <omp.h>

#include "core/base/arithmetic.hpp"
#include "cpu/correlations.hpp"

namespace skymodel::cpu {

template <typename Real>
LayeredSum<Real>::LayeredSum(const StokesPlanes& planes, const Layering& layering,
                             const Cores& cores, const RowLimits& limits)
    : channels_(layering.channels),
      rank_(layering.rank),
      layers_(rank_ * planes.count),
      kernels_(cores.isa.kernels<Real>()),
      padded_channels_(round_up(channels_, factored_granule)),
      threads_(cores.threads),
      planes_(planes),
      sources_(layering.sources),
      limits_(limits) {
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
void LayeredSum<Real>::weigh(int layer, std::size_t first, std::size_t count, const Real* values,
                             Real* planes) const {
  const auto [plane, node] = std::div(layer, rank_);
  kernels_.weigh(planes + 2 * (plane * padded_channels_ + first), node > 0, values,
                 &weights_[2 * (node * channels_ + first)], 2 * count);
}

template <typename Real>
void LayeredSum<Real>::take(Work& work) const {
  const VisibilityBlock& block = work.block;
  std::vector<std::size_t> rows = std::exchange(work.rows, {});
  std::erase_if(rows, [&](std::size_t row) {
    const Baseline baseline = baseline_of(block, row);
    if (!baseline.usable()) return true;
    if (accepts(baseline)) return false;
    work.rows.push_back(row);
    return true;
  });
  if (rows.empty()) return;
  sort(block, rows);

  const std::size_t tile_rows = std::clamp<std::size_t>(rows.size() / 8 / threads_, 1, tile_rows_);
  const std::size_t tiles = divide_up(rows.size(), tile_rows);
  const std::size_t plane_size = 2 * padded_channels_;
  const CorrelationStage stage(planes_);
  const auto put = [&](std::size_t row, const Baseline& baseline, const Real* planes) {
    store_correlations<Real>(stage, {row, baseline, {0, channels_}, planes, plane_size}, block,
                             work.operation);
  };

  // Allocated here, because an exception may not leave the parallel region.
  struct Thread {
    Worker worker;
    AlignedArray<Real> planes;
    std::vector<Baseline> baselines;
  };
  std::vector<Thread> threads;
  while (threads.size() < std::min<std::size_t>(threads_, tiles)) {
    threads.push_back({make_worker(), AlignedArray<Real>(planes_.count * plane_size),
                       std::vector<Baseline>(tile_rows)});
  }

#pragma omp parallel for schedule(dynamic) num_threads(static_cast <int>(threads.size()))
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    if (!work.progress.advance(0)) continue;
    Thread& own = threads[omp_get_thread_num()];
    const std::size_t first = tile * tile_rows;
    const std::size_t count = std::min(tile_rows, rows.size() - first);
    std::size_t left = 0;
    for (const std::size_t row : std::span(rows).subspan(first, count)) {
      const Baseline& baseline = own.baselines[left] = baseline_of(block, row);
      if (baseline.zero()) {
        put(row, baseline, at_origin_.data());
      } else {
        rows[first + left++] = row;
      }
    }
    for (std::size_t index = 0; index < left; ++index) {
      own.worker(std::span(own.baselines).first(left), index, own.planes.data());
      put(rows[first + index], own.baselines[index], own.planes.data());
    }
    std::ignore = work.progress.advance(count * channels_ * sources_);
  }
}

template class LayeredSum<float>;
template class LayeredSum<double>;

}  // namespace skymodel::cpu
