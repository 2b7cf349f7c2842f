#include "engine/facets/facet_sum.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "core/base/parallel.hpp"
#include "core/methods/blocks.hpp"
#include "engine/short_work.hpp"

namespace skymodel {

/// One block's work, in one precision.
template <typename Real>
class FacetSum::Call {
 public:
  Call(const FacetSum& sum, Operation operation, Progress& progress)
      : sum_(sum), operation_(operation), progress_(progress) {}

  void run(const VisibilityBlock& block) {
    swap_buffers();
    buffers_.threads.resize(sum_.tiled_ ? sum_.threads_ : 1);
    // As many channels as leave room for every antenna's gains at one time.
    const std::size_t for_all = sum_.antennas_ * sum_.parts_.size() * sizeof(Lanes);
    const std::size_t width = cpu::channel_lanes * divide_up(sum_.memory_ / 4 + 1, for_all);
    const IndexRange channels = channels_of(block);
    for (std::size_t first = channels.first; first < channels.end(); first += width)
      run_channels(with_channels(block, {first, std::min(width, channels.end() - first)}));
    swap_buffers();
  }

 private:
  using Lanes = cpu::MatrixLanes<Real>;
  using ForRows = Buffers<Real>::ForRows;

  void swap_buffers() {
    const std::scoped_lock lock(sum_.mutex_);
    std::swap(buffers_, std::get<Buffers<Real>>(sum_.spare_));
  }

  template <typename T>
  static void grow(std::vector<T>& buffer, std::size_t size) {
    if (buffer.size() >= size) return;
    buffer = std::vector<T>();
    buffer.resize(size);
  }

  void run_channels(const VisibilityBlock& block) {
    packs_ = divide_up(shape_of(block)[1], cpu::channel_lanes);
    const std::size_t for_a_row = 2 * (packs_ * sizeof(Lanes) + sizeof(Baseline));
    const std::size_t for_an_antenna = sum_.parts_.size() * packs_ * sizeof(Lanes);
    ChunkSizes sizes = {for_a_row, for_an_antenna, sum_.memory_, sum_.memory_};
    // A tile's sums stay in the second-level cache, but fewer rows would starve the direct sum.
    const std::size_t tile = std::clamp<std::size_t>(1024 / packs_, 64, 256);
    const std::size_t half = sum_.memory_ / 2;
    const auto threads =
        static_cast<int>(std::clamp<std::size_t>(half / (tile * for_a_row), 1, sum_.threads_));
    if (sum_.tiled_)
      sizes = {sizeof(Baseline), for_an_antenna, static_cast<std::size_t>(threads) << 20, half};

    for (RowChunks chunks(block, sizes); progress_.advance(0) && chunks.next(chunk_);) {
      const std::size_t rows = chunk_.rows.size();
      grow(buffers_.gains, chunk_.antennas.size() * sum_.parts_.size() * packs_);
      sum_.gains_.tabulate(chunk_.antennas, channels_of(block), buffers_.gains.data(),
                           sum_.threads_);
      if (!sum_.tiled_) {
        sum_rows(block, {0, rows}, buffers_.threads.front(), sum_.threads_);
        continue;
      }
      in_parallel(divide_up(rows, tile), threads, [&](std::size_t index, int thread) {
        sum_rows(block, {index * tile, std::min(tile, rows - index * tile)},
                 buffers_.threads[thread], 1);
      });
    }
  }

  /// For a part to fill, as [row][element][channel].
  VisibilityBlock request_for(const VisibilityBlock& block, std::span<const Baseline> rows,
                              std::size_t elements, std::complex<Real>* model) const {
    constexpr std::ptrdiff_t size = sizeof *model;
    const auto spectrum = size * static_cast<std::ptrdiff_t>(packs_ * cpu::channel_lanes);
    const VisibilityBlock request = {
        .data = View<std::complex<Real>, 3>(
            model, {rows.size(), shape_of(block)[1], elements},
            {spectrum * static_cast<std::ptrdiff_t>(elements), size, spectrum}),
        .first_channel = block.first_channel};
    return with_baselines(request, rows);
  }

  void sum_rows(const VisibilityBlock& block, IndexRange rows, ForRows& room, int threads) const {
    const std::size_t parts = sum_.parts_.size();
    const std::size_t padded = packs_ * cpu::channel_lanes;
    // With one part, a row's sums are stored at once.
    grow(room.sums, (parts == 1 ? threads : rows.count) * packs_);
    const std::size_t most_elements =
        std::ranges::max_element(sum_.parts_, {}, &Part::elements)->elements;
    grow(room.model, (rows.count * most_elements + std::size_t{4} * threads) * padded);
    std::complex<Real>* const scratch = &room.model[rows.count * most_elements * padded];

    for (std::size_t index = 0; index < parts; ++index) {
      const Part& part = sum_.parts_[index];
      const auto add_row = [&](std::size_t own, const std::complex<Real>* model,
                               std::size_t thread) {
        const std::size_t row = rows.first + own;
        const std::span sums(&room.sums[(parts == 1 ? thread : own) * packs_], packs_);
        if (index == 0) std::ranges::fill(sums, Lanes{});
        const auto gains_of = [&](std::size_t side) {
          return &buffers_.gains[(chunk_.places[row][side] * parts + index) * packs_];
        };
        cpu::add_product(
            cpu::RowProduct<Real>{gains_of(0), gains_of(1), model, part.elements, sums});
        if (index + 1 < parts) return;
        sum_.correlations_.template store<Real>(sums, scratch + 4 * padded * thread,
                                                chunk_.rows[row], chunk_.baselines[row], block,
                                                operation_);
      };

      const IndexRange channels = channels_of(block);
      room.baselines.clear();
      room.places.clear();
      for (std::size_t own = 0; own < rows.count; ++own) {
        const Baseline& baseline = chunk_.baselines[rows.first + own];
        if constexpr (std::is_same_v<Real, float>) {
          if (part.nodes && part.nodes->sum(baseline, channels, room.model.data())) {
            add_row(own, room.model.data(), 0);
            continue;
          }
        }
        room.baselines.push_back(baseline);
        room.places.push_back(own);
      }
      const std::size_t left = room.places.size();
      if (left > 0) {
        VisibilityBlock request =
            request_for(block, room.baselines, part.elements, room.model.data());
        // Only beams need them, and with beams there are no nodes.
        if (block.times && !part.nodes)
          request.times = View<const double, 1>(&chunk_.times[rows.first], {rows.count});
        part.model.run(request, Operation::predict, progress_);
      }
      const std::size_t at_nodes = part.nodes ? part.nodes->sources() : 0;
      if (!progress_.advance((rows.count - left) * channels.count * at_nodes)) return;
#pragma omp parallel for num_threads(threads) if (left > 0)
      for (std::size_t place = 0; place < left; ++place) {
        add_row(room.places[place], &room.model[place * part.elements * padded],
                omp_get_thread_num());
      }
    }
  }

  const FacetSum& sum_;
  Operation operation_;
  Progress& progress_;
  Buffers<Real> buffers_;
  RowChunk chunk_;
  std::size_t packs_ = 0;  ///< Of lanes, in a row.
};

FacetSum::FacetSum(std::vector<Part> parts, cpu::FacetGains gains, const Observation& observation,
                   const Options& options, bool tiled)
    : parts_(std::move(parts)),
      gains_(std::move(gains)),
      correlations_(observation),
      antennas_(std::max<std::size_t>(observation.antennas.size(), 1)),
      memory_(PlanMemory{options.memory}.facet_sums()),
      threads_(thread_count(options)),
      tiled_(tiled),
      // Each part rounds the sum once more.
      in_float_(options.accuracy >= 4e-6 + 1e-7 * std::sqrt(static_cast<double>(parts_.size()))) {
  for (const Part& part : parts_) {
    seconds_per_sample_ +=
        seconds_for_gains + part.model.explanation.seconds_per_row /
                                static_cast<double>(observation.frequencies.size());
  }
}

void FacetSum::run(const VisibilityBlock& block, Operation operation, Progress& progress) const {
  if (block.cuda_stream) {
    fail(ErrorKind::unsupported,
         "Jones terms with facets are applied on the host, so the block must be in its memory, "
         "without a CUDA stream");
  }
  const auto [rows, channels, correlations] = shape_of(block);
  const ShortWork short_work(rows * channels, tiled_ ? seconds_per_sample_ : INFINITY);
  if (in_float_ && std::holds_alternative<View<std::complex<float>, 3>>(block.data))
    return Call<float>(*this, operation, progress).run(block);
  Call<double>(*this, operation, progress).run(block);
}

}  // namespace skymodel
