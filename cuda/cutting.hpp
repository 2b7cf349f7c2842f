#pragma once

#include <algorithm>

#include "core/arithmetic.hpp"
#include "cuda/piece.hpp"

namespace skymodel::cuda {

/// Where a piece lies in its block.
struct Extent {
  std::size_t first_row;
  std::size_t rows;
  std::size_t first_channel;
  std::size_t channels;
};

/// The largest piece that a lane holds. A cell is one channel of one row.
struct Capacity {
  std::size_t rows;
  std::size_t channels;  ///< A whole number of granules.
  std::size_t cells;     ///< At least one granule.
};

/// Cuts a block into pieces: enough to keep the streams overlapping, but none too small to be worth
/// its launches.
class Cutting {
 public:
  Cutting(std::size_t rows, std::size_t channels, const Capacity& most, std::size_t cards)
      : rows_(rows), channels_(channels) {
    constexpr std::size_t pieces_per_card = 8;
    // Spectra are evaluated once for each piece, so a piece gives up channels before rows.
    constexpr std::size_t enough_rows = 512;
    constexpr std::size_t row_granule = 16;
    const std::size_t cells =
        std::clamp(rows * channels / (pieces_per_card * cards), most.cells / 32, most.cells);
    const std::size_t granules = cells / std::min(rows, enough_rows) / channel_granule;
    piece_channels_ =
        std::min({std::max<std::size_t>(granules, 1) * channel_granule, most.channels, channels});
    piece_rows_ = std::min({round_up(divide_up(cells, piece_channels_), row_granule),
                            most.cells / piece_channels_, most.rows});
    columns_ = divide_up(channels, piece_channels_);
  }

  std::size_t count() const { return divide_up(rows_, piece_rows_) * columns_; }

  Extent operator[](std::size_t piece) const {
    const std::size_t row = piece / columns_ * piece_rows_;
    const std::size_t channel = piece % columns_ * piece_channels_;
    return {row, std::min(piece_rows_, rows_ - row), channel,
            std::min(piece_channels_, channels_ - channel)};
  }

 private:
  std::size_t rows_;
  std::size_t channels_;
  std::size_t piece_rows_;
  std::size_t piece_channels_;
  std::size_t columns_;
};

}  // namespace skymodel::cuda
