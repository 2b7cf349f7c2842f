#include "cuda/streams/chunking.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace skymodel::cuda {

Chunking::Chunking(std::size_t rows, IndexRange channels, std::span<const IndexRange> indivisible,
                   const Capacity& most, std::size_t gpus)
    : rows_(rows) {
  constexpr std::size_t chunks_per_gpu = 8;
  // Spectra are evaluated once for each chunk, so a chunk gives up channels before rows.
  constexpr std::size_t enough_rows = 512;
  constexpr std::size_t row_granule = 16;
  const std::size_t cells =
      std::clamp(rows * channels.count / (chunks_per_gpu * gpus), most.cells / 32, most.cells);
  const std::size_t granules = cells / std::min(rows, enough_rows) / channel_granule;
  const std::size_t limit = std::min(most.channels, most.cells);
  const std::size_t usual = std::min(std::max<std::size_t>(granules, 1) * channel_granule, limit);

  std::size_t widest = 1;
  for (std::size_t first = channels.first; first < channels.end();) {
    std::size_t last = std::min(first + usual, channels.end());
    const auto range = std::ranges::upper_bound(indivisible, last, {}, &IndexRange::end);
    if (range != indivisible.end() && range->first < last && last < channels.end()) {
      last = range->first > first ? range->first
                                  : std::min({range->end(), channels.end(), first + limit});
    }
    edges_.push_back(last - channels.first);
    widest = std::max(widest, last - first);
    first = last;
  }
  chunk_rows_ =
      std::min({round_up(divide_up(cells, widest), row_granule), most.cells / widest, most.rows});
}

std::size_t Chunking::count() const {
  return divide_up(rows_, chunk_rows_) * columns();
}

Extent Chunking::operator[](std::size_t chunk) const {
  const std::size_t row = chunk / columns() * chunk_rows_;
  const std::size_t column = chunk % columns();
  return {row, std::min(chunk_rows_, rows_ - row), edges_[column],
          edges_[column + 1] - edges_[column]};
}

}  // namespace skymodel::cuda
