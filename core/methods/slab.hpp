#pragma once

#include "core/methods/grid_design.hpp"

namespace skymodel {

/// What one rank holds of a grid: some rows of the sky, and after the transposition
/// some columns of each plane at w. Of each plane at -w it holds the opposite columns, which the
/// same FFT gives. The slab of a process on its own is everything.
struct Slab {
  /// Columns are transformed and shared out in groups, so that whole cache lines move.
  static constexpr std::size_t group = 8;

  explicit Slab(const GridDesign& design, int rank = 0, int ranks = 1);

  /// The memory for so many planes and their FFT, on the member that needs the most.
  std::size_t bytes_for(std::size_t planes, bool in_float) const;
  /// How many pairs of planes fit in `memory`.
  std::size_t room_in(std::size_t memory, bool in_float) const;

  bool whole() const { return margin == 0; }

  std::size_t first_row;
  std::size_t rows;
  std::size_t first_column;
  std::size_t columns;
  std::size_t all_groups;
  /// Zeros on each side of the columns, for the samples that reach only partly into them.
  std::size_t margin;
  std::size_t row_size;  ///< In a plane, with the margins and padding.
  std::size_t plane_cells;
  std::size_t scratch_cells;
};

}  // namespace skymodel
