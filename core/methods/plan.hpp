#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/base/lazy.hpp"
#include "core/methods/delay_design.hpp"
#include "core/methods/grid/grid_design.hpp"
#include "skymodel/predictor.hpp"

// Which method takes which sources on which channels. Nothing here depends on the machine.
//
// A plan holds geometry and no amplitudes. An executor takes those from the Sources that it is made
// with, so a plan also serves Sources whose `brightness` and `terms` have been replaced. Their
// bands must be the same, and their spectra no less smooth. The error is then what the plan allowed
// for its own fluxes, times the largest factor by which a flux has grown.

namespace skymodel {

/// A grid for the shorter rows of a group or an image.
struct GridPlan {
  GridDesign design;
  bool in_float;
  double share;  ///< Of the rows, going by the sample.
  /// It holds `room` pairs of w-planes at a time, and so needs `sweeps` passes over the rows.
  std::size_t room;
  std::size_t sweeps;
  std::size_t bytes;
  /// For all the rows, with the transform spread over the job, and the longer rows' method.
  double seconds_per_row;
};

/// Sources that lie close together.
struct Cluster : DirectionBox {
  std::size_t first;
  std::size_t last;
};

/// A group's sources, cluster by cluster.
struct ClusterOrder {
  SourceIndices members;
  std::vector<Cluster> clusters;
};

/// A group's sources, by the first row of the sky's grid that they reach.
struct RowOrder {
  std::vector<std::uint32_t> row_starts;
  std::vector<std::uint32_t> places;  ///< Of each member in that order.
};

/// The orders in which methods take a group. Each is sorted once, when it is first needed.
struct SourceOrders {
  Lazy<ClusterOrder> for_delay;
  Lazy<RowOrder> for_grid;
};

/// Some sources, and the method that takes their rows.
struct Part {
  /// By the cost model, over the typical rows.
  double mean_seconds() const {
    return grid ? seconds_per_row : share * seconds_per_row + (1 - share) * seconds_beyond_limits;
  }
  double seconds_for(const Baseline& row) const {
    return expansion.limits.admit(row) ? seconds_per_row : seconds_beyond_limits;
  }

  Method method = Method::direct;
  /// For `direct`, only the members count, and no members means every source. Rows beyond the
  /// limits of `factored` or `delay` go to the direct sum.
  Expansion expansion = {};
  std::optional<DelayDesign> delay = {};
  bool in_float = true;
  std::size_t sources = 0;
  double seconds_per_row = 0;  ///< For a grid, this is the mean over all the rows.
  double seconds_beyond_limits = 0;
  double share = 1;  ///< Of the typical rows, those that the method takes.
  /// Only for `grid`. Its layers are those of the untapered expansion.
  std::optional<GridPlan> grid = {};
  /// The same sources again, for the rows that the grid does not reach.
  std::vector<Part> for_longer_rows = {};
  std::shared_ptr<const SourceOrders> orders = std::make_shared<SourceOrders>();
};

/// Neighbouring channels, whose visibilities are the sum of some parts.
struct Segment {
  bool all_direct() const { return parts.front().method == Method::direct; }

  IndexRange channels = {};
  std::vector<Part> parts = {};
};

using Plan = std::vector<Segment>;

/// Visits the parts for longer rows too.
template <typename Visit>
void visit_parts(std::span<const Segment> plan, Visit&& visit) {
  for (const Segment& segment : plan) {
    for (const Part& part : segment.parts) {
      visit(part);
      for (const Part& other : part.for_longer_rows) visit(other);
    }
  }
}

}  // namespace skymodel
