#include "pipeline/selection/typical_uvw.hpp"

#include <algorithm>

namespace skymodel::io {

TypicalUvw::TypicalUvw(std::size_t rows, bool extremes) : sample_(rows) {
  if (!extremes) return;
  for (const double u : {-1, 0, 1}) {
    for (const double v : {-1, 0, 1}) {
      for (const double w : {-1, 0, 1}) outermost_.push_back({{u, v, w}});
    }
  }
}

void TypicalUvw::offer(const Baseline& row) {
  sample_.offer(row);
  if (!row.usable()) return;
  for (Outermost& each : outermost_) {
    const auto [u, v, w] = each.direction;
    const double along = u * row.u + v * row.v + w * row.w;
    if (along > each.furthest) each = {each.direction, along, {row.u, row.v, row.w}};
  }
}

std::vector<Triple> TypicalUvw::take() {
  std::vector<Triple> rows = sample_.take();
  for (const Outermost& each : outermost_) {
    if (each.furthest > 0 && std::ranges::count(rows, each.row) == 0) rows.push_back(each.row);
  }
  return rows;
}

std::vector<Triple> typical_uvw(const Selection& selection, bool extremes,
                                const RowFilter& wanted) {
  TypicalUvw typical(selection.rows, extremes);
  selection.visit_rows([&](const RowLabel& row, std::size_t number) {
    if (!wanted || wanted(number)) typical.offer({row.uvw[0], row.uvw[1], row.uvw[2]});
  });
  return typical.take();
}

}  // namespace skymodel::io
