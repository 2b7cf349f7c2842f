#include <algorithm>
#include <memory>

#include <omp.h>

#include "core/base/arithmetic.hpp"
#include "cpu/correlations.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

// Enough rows to pay for evaluating the spectra, and few enough sums to stay in the L2 cache.
constexpr std::size_t most_strips = 16;
constexpr std::size_t usual_channels = 32;
// With few sources, storing is most of the work, and it is fastest along a few rows at a time.
constexpr std::size_t wide_strips = 2;
constexpr std::size_t most_channels = 128;
static_assert(wide_strips * most_channels <= most_strips * usual_channels);

/// Cuts a block into tiles of rows and channels, smaller ones if some thread would otherwise go
/// short.
std::vector<std::pair<IndexRange, IndexRange>> tiles_of(std::size_t rows, std::size_t channels,
                                                        const Sources& sources, int threads) {
  const bool few = sources.sources.size() <= batch_size;
  const std::size_t width = few ? most_channels : usual_channels;
  std::size_t most = few ? wide_strips : most_strips;
  if (few && std::ranges::all_of(sources.batches, &Batch::flat)) most = 1;
  const std::size_t wanted = threads == 1 ? 1 : std::size_t{8} * threads;
  const std::size_t strips = divide_up(rows, strip_rows) * divide_up(channels, width);
  const std::size_t height = strip_rows * std::clamp<std::size_t>(strips / wanted, 1, most);
  std::vector<std::pair<IndexRange, IndexRange>> tiles;
  for (std::size_t row = 0; row < rows; row += height) {
    for (std::size_t channel = 0; channel < channels; channel += width) {
      tiles.emplace_back(IndexRange{row, std::min(height, rows - row)},
                         IndexRange{channel, std::min(width, channels - channel)});
    }
  }
  return tiles;
}

/// One thread's work on one tile after another.
template <typename Real>
class TileWorker {
 public:
  TileWorker(const Sources& sources, const VisibilityBlock& block)
      : sources_(sources), block_(block), planes_(sources.planes.count) {}

  void start(std::span<const std::size_t> rows, IndexRange channels) {
    rows_ = rows;
    channels_ = channels;
    uvw_.fill(0);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Baseline baseline = baselines_[row] = baseline_of(block_, rows[row]);
      if (!baseline.usable()) continue;
      double* const uvw = &uvw_[row / strip_rows * row_values * strip_rows + row % strip_rows];
      uvw[0] = baseline.u;
      uvw[strip_rows] = baseline.v;
      uvw[2 * strip_rows] = baseline.w;
      uvw[3 * strip_rows] = baseline.interval;
    }
    std::fill_n(sums_.data(), strips() * channels.count * sums_per_channel(), 0.0);
  }

  void sum(const Batch& batch, DirectKernel<Real> kernel) {
    const Channel* const channels = &sources_.channels[block_.first_channel + channels_.first];
    Real* flux = fluxes_.data();
    for (std::size_t channel = 0; channel < (batch.flat ? 1 : channels_.count); ++channel) {
      for (int index = 0; index < batch.count; ++index) {
        const Stokes stokes =
            sources_.brightness[batch.first + index].at(channels[channel], sources_.terms.data());
        for (int plane = 0; plane < planes_; ++plane) {
          *flux++ = static_cast<Real>(batch.gain * value_of(stokes, sources_.planes.stokes[plane]));
        }
      }
    }
    // The steps of a model image are each zero in most channels.
    if (std::all_of(fluxes_.data(), flux, [](Real value) { return value == 0; })) return;
    kernel({strips(), channels_.count, planes_, uvw_.data(), channels, sums_.data(), sources_.earth,
            sources_.shapelets.data()},
           batch, &sources_.sources[batch.first],
           {fluxes_.data(), batch.flat ? 0 : static_cast<std::size_t>(batch.count) * planes_});
  }

  /// The tile's short runs of samples are too scattered for the processor to fetch ahead by itself.
  template <typename Sample>
  void prefetch(const View<Sample, 3>& data) const {
    const std::size_t step = std::max<std::size_t>(64 / (sizeof(Sample) * data.shape[2]), 1);
    for (const std::size_t row : rows_) {
      for (std::size_t channel = 0; channel < channels_.count; channel += step) {
        __builtin_prefetch(&data(row, channels_.first + channel, 0), 1, 2);
      }
    }
  }

  void store(Operation operation) const {
    const CorrelationStage stage(sources_.planes);
    std::array<double, 2 * most_channels * max_planes> planes;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const Baseline& baseline = baselines_[row];
      if (!baseline.usable()) continue;
      const double* const sums =
          &sums_[row / strip_rows * channels_.count * sums_per_channel() + row % strip_rows];
      // Autocorrelations must stay exactly real, and undoing the dither leaves a trace.
      const bool real = baseline.zero();
      for (int plane = 0; plane < planes_; ++plane) {
        for (std::size_t channel = 0; channel < channels_.count; ++channel) {
          const double* const sum = sums + (channel * planes_ + plane) * 2 * strip_rows;
          planes[2 * (plane * most_channels + channel)] = sum[0];
          planes[2 * (plane * most_channels + channel) + 1] = real ? 0 : sum[strip_rows];
        }
      }
      store_correlations<double>(
          stage, {rows_[row], baseline, channels_, planes.data(), 2 * most_channels}, block_,
          operation);
    }
  }

 private:
  std::size_t strips() const { return divide_up(rows_.size(), strip_rows); }
  std::size_t sums_per_channel() const { return 2 * strip_rows * planes_; }

  static constexpr std::size_t most_rows = most_strips * strip_rows;

  const Sources& sources_;
  const VisibilityBlock& block_;
  int planes_;
  std::span<const std::size_t> rows_;
  IndexRange channels_ = {};
  std::array<Baseline, most_rows> baselines_;
  std::array<Real, most_channels * batch_size * max_planes> fluxes_;
  alignas(64) std::array<double, row_values * most_rows> uvw_;
  alignas(64) std::array<double, most_rows * usual_channels * max_planes * 2> sums_;
};

template <typename Real>
class Direct : public RowSum {
 public:
  Direct(std::shared_ptr<const Sources> sources, const Cores& cores)
      : sources_(std::move(sources)),
        kernel_(cores.isa.kernels<Real>().direct),
        threads_(cores.threads) {}

  void take(Work& work) const override {
    if (work.rows.empty()) return;
    const auto tiles = tiles_of(work.rows.size(), shape_of(work.block)[1], *sources_, threads_);

    // Allocated here, because an exception may not leave the parallel region.
    std::vector<std::unique_ptr<TileWorker<Real>>> workers(
        std::min<std::size_t>(threads_, tiles.size()));
    for (auto& worker : workers) worker = std::make_unique<TileWorker<Real>>(*sources_, work.block);

#pragma omp parallel for schedule(dynamic) num_threads(static_cast <int>(workers.size()))
    for (const auto& tile : tiles) {
      bool wanted = work.progress.advance(0);
      if (!wanted) continue;
      TileWorker<Real>& worker = *workers[omp_get_thread_num()];
      const auto [rows, channels] = tile;
      worker.start(std::span(work.rows).subspan(rows.first, rows.count), channels);
      std::visit([&](const auto& data) { worker.prefetch(data); }, work.block.data);
      const std::vector<Batch>& batches = sources_->batches;
      for (auto batch = batches.begin(); wanted && batch != batches.end(); ++batch) {
        worker.sum(*batch, kernel_);
        wanted = work.progress.advance(rows.count * channels.count * batch->count);
      }
      if (wanted) worker.store(work.operation);
    }
    work.rows.clear();
  }

 private:
  std::shared_ptr<const Sources> sources_;
  DirectKernel<Real> kernel_;
  int threads_;
};

}  // namespace

void round_profiles(ShapeKind kind, double* values, std::size_t count) {
  for (std::size_t index = 0; index < count; ++index) {
    values[index] = round_profile(kind, std::sqrt(values[index]));
  }
}

std::unique_ptr<RowSum> make_direct(std::shared_ptr<const Sources> sources, double accuracy,
                                    const Cores& cores) {
  if (sources->float_suffices(accuracy))
    return std::make_unique<Direct<float>>(std::move(sources), cores);
  return std::make_unique<Direct<double>>(std::move(sources), cores);
}

}  // namespace skymodel::cpu
