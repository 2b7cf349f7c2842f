#include "io/visibilities/uvh5/strips.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/fail.hpp"
#include "core/base/memory_budget.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

Strips plan_strips(const std::vector<Storage>& datasets, std::size_t rows, std::size_t channels,
                   std::size_t cell_bytes, std::size_t memory, bool keep_wide,
                   std::size_t preferred) {
  const auto cached_chunks = [&](const Storage& dataset, std::size_t width) -> std::size_t {
    if (dataset.chunk_rows == 0) return 0;
    const std::size_t step = dataset.chunk_channels;
    // A strip whose edges are not a chunk's can touch one more.
    const std::size_t across = divide_up(width, step) + (width % step == 0 ? 0 : 1);
    return std::min(across, divide_up(channels, step)) * dataset.chunks_per_cell;
  };
  const auto cache_bytes = [&](std::size_t width) {
    std::size_t bytes = 0;
    for (const Storage& each : datasets) bytes += cached_chunks(each, width) * each.chunk_bytes;
    return bytes;
  };
  const auto row_bytes = [&](std::size_t width) { return width * cell_bytes + bytes_per_row; };
  const auto least_blocks = ReaderMemory{std::min(memory, preferred_memory)}.least_uvh5_blocks();
  const auto block_bytes = [&](std::size_t width) {
    return std::max(std::min(rows, rows_worth_computing) * row_bytes(width), least_blocks);
  };

  // Narrow strips cost little in chunks, but a system call for every row without them.
  const bool chunked = datasets.front().chunk_rows > 0;
  const std::size_t step = chunked ? datasets.front().chunk_channels : 1;
  constexpr std::size_t comfortable_width = 32;
  std::size_t width = channels;
  while (width > step) {
    const std::size_t narrower = round_up(divide_up(width, 2), step);
    const bool cheap = chunked && !keep_wide && narrower >= comfortable_width;
    const std::size_t limit = cheap ? std::min(memory, preferred_memory) : memory;
    if (cache_bytes(width) + block_bytes(width) <= limit) break;
    // Past this point only the chunks themselves are too large.
    if (block_bytes(narrower) == block_bytes(width) && narrower < comfortable_width &&
        cache_bytes(narrower) >= cache_bytes(width)) {
      break;
    }
    width = narrower;
  }

  const std::size_t cache = cache_bytes(width);
  if (cache > std::max(memory, preferred_memory)) {
    fail(ErrorKind::unsupported,
         "it is compressed in chunks so large that they need {0} MiB of memory; give --memory {1}M",
         divide_up(cache, 1 << 20), divide_up(cache + block_bytes(width), 1 << 20));
  }
  const std::size_t total = std::min(memory, std::max(preferred, cache + block_bytes(width)));
  const std::size_t for_blocks = std::max(total - std::min(total, cache), least_blocks);

  Strips strips = {width, std::clamp<std::size_t>(for_blocks / row_bytes(width), 1, rows), {}};
  for (const Storage& dataset : datasets) {
    strips.cached_chunks.push_back(cached_chunks(dataset, width));
  }
  return strips;
}

}  // namespace skymodel::io::uvh5
