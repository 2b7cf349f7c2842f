#pragma once

#include <functional>
#include <memory>

#include "core/methods/grid/grid_design.hpp"

namespace skymodel {

/// One of `count` parts of a grid: some rows of the sky, and after the transposition
/// some columns of each w-plane. Of the mirrored ones, at -w, it holds the opposite columns, which
/// the same FFT gives. A single slab is everything.
struct Slab {
  /// Columns are transformed and shared out in groups, so that whole cache lines move.
  static constexpr std::size_t group = 8;

  explicit Slab(const GridDesign& design, int index = 0, int count = 1);

  /// The memory for so many w-planes and their FFT, in the largest slab.
  std::size_t bytes_for(std::size_t w_planes, bool in_float) const;
  /// How many pairs of w-planes fit in `memory`.
  std::size_t room_in(std::size_t memory, bool in_float) const;

  bool whole() const { return margin == 0; }

  std::size_t first_row;
  std::size_t rows;
  std::size_t first_column;
  std::size_t columns;
  std::size_t all_groups;
  /// Zeros on each side of the columns, for the samples that reach only partly into them.
  std::size_t margin;
  std::size_t row_size;  ///< In a w-plane, with the margins and padding.
  std::size_t w_plane_cells;
  std::size_t scratch_cells;
};

/// A matrix whose rows, or else whose columns, are divided among the slabs in equal runs, the last
/// of which may be short or empty. Either way, a slab's part is [column][row].
struct DistributedMatrix {
  std::shared_ptr<void> cells;
  /// A single slab has all of both, and so nothing to do.
  std::function<void()> to_columns = [] {};
  std::function<void()> to_rows = [] {};
};

/// Which slab to hold, and the way to transpose between them all. By default a grid is whole.
struct Decomposition {
  Slab slab_of(const GridDesign& design) const { return Slab(design, index, count); }

  int index = 0;
  int count = 1;
  /// Takes the rows, the columns and the bytes of an element, which are a multiple of 8.
  std::function<DistributedMatrix(std::size_t, std::size_t, std::size_t)> make_matrix = {};
};

}  // namespace skymodel
