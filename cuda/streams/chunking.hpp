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
};

/// Cuts a block into chunks: enough to keep the streams overlapping, but none too small to be worth
/// its launches. An indivisible range is cut only where a stream cannot hold one row of it.
class Chunking {
 public:
  Chunking(std::size_t rows, IndexRange channels, std::span<const IndexRange> indivisible,
           const Capacity& most, std::size_t gpus);

  std::size_t count() const;
  Extent operator[](std::size_t chunk) const;

 private:
  std::size_t columns() const { return edges_.size() - 1; }

  std::size_t rows_;
  std::size_t chunk_rows_;
  std::vector<std::size_t> edges_ = {0};  ///< Of the chunks' channels, in the block.
};

}  // namespace skymodel::cuda
