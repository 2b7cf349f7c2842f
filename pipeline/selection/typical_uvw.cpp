#include "pipeline/selection/typical_uvw.hpp"

#include <algorithm>

#include "engine/grid_planner.hpp"

namespace skymodel::io {

std::vector<Triple> typical_uvw(const Selection& selection, bool extremes,
                                const RowFilter& wanted) {
  UvwSample sample(selection.rows);
  struct Outermost {
    Triple direction;
    double furthest = 0;
    Triple row = {};
  };
  std::vector<Outermost> outermost;
  for (const double u : {-1, 0, 1}) {
    for (const double v : {-1, 0, 1}) {
      for (const double w : {-1, 0, 1}) outermost.push_back({{u, v, w}});
    }
  }
  if (!extremes) outermost.clear();
  selection.visit_rows([&](const RowLabel& row, std::size_t number) {
    if (wanted && !wanted(number)) return;
    const Baseline baseline = {row.uvw[0], row.uvw[1], row.uvw[2]};
    sample.offer(baseline);
    if (!baseline.usable()) return;
    for (Outermost& each : outermost) {
      const auto [u, v, w] = each.direction;
      const double along = u * baseline.u + v * baseline.v + w * baseline.w;
      if (along > each.furthest) each = {each.direction, along, row.uvw};
    }
  });
  std::vector<Triple> rows = sample.take();
  for (const Outermost& each : outermost) {
    if (each.furthest > 0 && std::ranges::count(rows, each.row) == 0) rows.push_back(each.row);
  }
  return rows;
}

}  // namespace skymodel::io
