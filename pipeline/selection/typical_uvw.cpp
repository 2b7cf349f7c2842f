#include "pipeline/selection/typical_uvw.hpp"

#include <algorithm>

#include "engine/grid_planner.hpp"

namespace skymodel::io {
namespace {

/// The row that lies furthest in one direction.
struct Outermost {
  void offer(const Triple& uvw) {
    const double along = direction[0] * uvw[0] + direction[1] * uvw[1] + direction[2] * uvw[2];
    if (along <= furthest) return;
    furthest = along;
    row = uvw;
  }

  Triple direction;
  double furthest = 0;
  Triple row = {};
};

std::vector<Outermost> along_axes_and_diagonals() {
  std::vector<Outermost> all;
  for (const double u : {-1, 0, 1}) {
    for (const double v : {-1, 0, 1}) {
      for (const double w : {-1, 0, 1}) all.push_back({{u, v, w}});
    }
  }
  return all;
}

}  // namespace

std::vector<Triple> typical_uvw(const Selection& selection, bool extremes,
                                const RowFilter& wanted) {
  UvwSample sample(selection.rows);
  auto outermost = extremes ? along_axes_and_diagonals() : std::vector<Outermost>();
  selection.visit_rows([&](const RowLabel& row, std::size_t number) {
    if (wanted && !wanted(number)) return;
    const Baseline baseline = {row.uvw[0], row.uvw[1], row.uvw[2]};
    sample.offer(baseline);
    if (!baseline.usable()) return;
    for (Outermost& each : outermost) each.offer(row.uvw);
  });
  std::vector<Triple> rows = sample.take();
  for (const Outermost& each : outermost) {
    if (each.furthest > 0 && std::ranges::count(rows, each.row) == 0) rows.push_back(each.row);
  }
  return rows;
}

}  // namespace skymodel::io
