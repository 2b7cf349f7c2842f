#include "core/methods/grid/slab.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace skymodel {

Slab::Slab(const GridDesign& design, int index, int count)
    : all_groups(divide_up(design.axes[0].count, group)),
      margin(count == 1 ? 0 : round_up(design.axes[0].width, group)) {
  const std::size_t all_rows = design.sky_side(1);
  const std::size_t most_rows = divide_up(all_rows, count);
  first_row = std::min(index * most_rows, all_rows);
  rows = std::min(most_rows, all_rows - first_row);

  const std::size_t most_columns = group * divide_up(all_groups, count);
  first_column = std::min(index * most_columns, design.axes[0].count);
  columns = std::min(most_columns, design.axes[0].count - first_column);

  row_size = padded_row(most_columns + 2 * margin);
  w_plane_cells = row_size * design.side(1);
  scratch_cells = std::max(all_groups * group * most_rows, row_size * all_rows);
}

std::size_t Slab::bytes_for(std::size_t w_planes, bool in_float) const {
  return (in_float ? 8 : 16) * (w_planes * w_plane_cells + scratch_cells);
}

std::size_t Slab::room_in(std::size_t memory, bool in_float) const {
  const std::size_t scratch = bytes_for(0, in_float);
  return (memory - std::min(memory, scratch)) / (bytes_for(2, in_float) - scratch);
}

}  // namespace skymodel
