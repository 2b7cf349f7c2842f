#pragma once

#include <span>
#include <vector>

#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

/// Where a chunk lies in its block.
struct Extent {
  std::size_t first_row;
  std::size_t rows;
  std::size_t first_channel;
  std::size_t channels;
};

/// The largest chunk that a stream holds. A cell is one channel of one row.
struct Capacity {
  std::size_t rows;
  std::size_t channels;  ///< A whole number of granules.
  std::size_t cells;     ///< At least one granule.
  int multiprocessors = 0;
};

/// Cuts a block into chunks: enough to keep the streams overlapping, but none too small to give
/// each multiprocessor a tile. An indivisible range is cut only where a stream cannot hold one row
/// of it.
std::vector<Extent> chunks_of(std::size_t rows, IndexRange channels,
                              std::span<const IndexRange> indivisible, const Capacity& most,
                              std::size_t gpus);

}  // namespace skymodel::cuda
