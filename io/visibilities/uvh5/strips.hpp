#pragma once

#include <cstddef>
#include <vector>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

/// How a dataset that is read or written lies in its file.
struct Storage {
  std::size_t chunk_rows = 0;  ///< 0 if it is not stored in chunks.
  std::size_t chunk_channels = 0;
  std::size_t chunks_per_cell = 0;  ///< Chunks that one row and channel's correlations lie in.
  std::size_t chunk_bytes = 0;
};

/// A file is read in strips of channels, each from its first row to its last. One row of chunks
/// across a strip stays in HDF5's cache, so that none is decompressed over and over. A strip is
/// the whole setup unless that row would take too much memory.
struct Strips {
  std::size_t channels = 0;
  std::size_t rows = 0;                    ///< Of a block.
  std::vector<std::size_t> cached_chunks;  ///< For each dataset.
};

/// `datasets` starts with the visibilities. `cell_bytes` is the pipeline's memory for one row and
/// channel. With `keep_wide`, all of `memory` is used before a strip is narrowed. Blocks and cache
/// take `preferred` bytes together, unless the chunks need more.
Strips plan_strips(const std::vector<Storage>& datasets, std::size_t rows, std::size_t channels,
                   std::size_t cell_bytes, std::size_t memory, bool keep_wide = false,
                   std::size_t preferred = preferred_memory);

}  // namespace skymodel::io::uvh5
