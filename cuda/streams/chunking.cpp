#include "cuda/streams/chunking.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace skymodel::cuda {

std::vector<Extent> chunks_of(std::size_t rows, IndexRange channels,
                              std::span<const IndexRange> indivisible, const Capacity& most,
                              std::size_t gpus) {
  constexpr std::size_t chunks_per_gpu = 8;
  // Spectra are evaluated once for each chunk, so a chunk gives up channels before rows.
  constexpr std::size_t enough_rows = 512;
  constexpr std::size_t row_granule = 16;
  constexpr std::size_t largest_tile = 4096;  // Of `factored`.
  const std::size_t share = divide_up(rows * channels.count, gpus);
  const std::size_t filling = std::min(share, most.multiprocessors * largest_tile);
  const std::size_t cells =
      std::clamp(std::max(share / chunks_per_gpu, filling), most.cells / 32, most.cells);
  const std::size_t granules = cells / std::min(rows, enough_rows) / channel_granule;
  const std::size_t limit = std::min(most.channels, most.cells);
  const std::size_t usual = std::min(std::max<std::size_t>(granules, 1) * channel_granule, limit);

  std::vector<IndexRange> columns;
  std::size_t widest = 1;
  for (std::size_t first = channels.first; first < channels.end();) {
    std::size_t last = std::min(first + usual, channels.end());
    const auto range = std::ranges::upper_bound(indivisible, last, {}, &IndexRange::end);
    if (range != indivisible.end() && range->first < last && last < channels.end()) {
      last = range->first > first ? range->first
                                  : std::min({range->end(), channels.end(), first + limit});
    }
    columns.push_back({first - channels.first, last - first});
    widest = std::max(widest, last - first);
    first = last;
  }
  const std::size_t tallest =
      std::min({round_up(divide_up(cells, widest), row_granule), most.cells / widest, most.rows});
  // Equal, so that the last is no sliver.
  const std::size_t height =
      std::min(round_up(divide_up(rows, divide_up(rows, tallest)), row_granule), tallest);
  std::vector<Extent> chunks;
  for (std::size_t row = 0; row < rows; row += height) {
    for (const auto& [first, count] : columns) {
      chunks.push_back({row, std::min(height, rows - row), first, count});
    }
  }
  return chunks;
}

}  // namespace skymodel::cuda
