#pragma once

#include <array>
#include <vector>

#include "cpu/facets/facet_gains.hpp"

namespace skymodel {

/// Some usable rows of a block, in the order of time, whose gains are tabulated together.
struct RowChunk {
  std::vector<std::size_t> rows;
  std::vector<Baseline> baselines;
  std::vector<double> times;
  std::vector<std::array<std::size_t, 2>> places;  ///< Of each row's antennas, in `antennas`.
  std::vector<cpu::AntennaTime> antennas;
};

/// What a chunk's rows and its table take, in bytes.
struct ChunkSizes {
  std::size_t each_row;
  std::size_t each_antenna;
  std::size_t preferred;  ///< Only a single time may pass this.
  std::size_t most;       ///< Only a single row may pass this.
};

/// Cuts a block into chunks, between times wherever it can.
class RowChunks {
 public:
  RowChunks(const VisibilityBlock& block, const ChunkSizes& sizes);

  /// False if no row is left.
  bool next(RowChunk& chunk);

 private:
  double time_of(std::size_t row) const { return block_.times ? (*block_.times)(row) : 0; }
  std::size_t bytes_of(const RowChunk& chunk) const {
    return chunk.rows.size() * sizes_.each_row + chunk.antennas.size() * sizes_.each_antenna;
  }
  void add_time(RowChunk& chunk);

  const VisibilityBlock& block_;
  ChunkSizes sizes_;
  std::vector<std::size_t> order_;
  std::size_t done_ = 0;
  std::vector<std::size_t> places_;  ///< Of each antenna, at the time in hand.
};

}  // namespace skymodel
