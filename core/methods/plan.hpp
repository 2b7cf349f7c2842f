#pragma once

#include <optional>
#include <vector>

#include "core/base/lazy.hpp"
#include "core/methods/delay_design.hpp"
#include "core/methods/grid_design.hpp"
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

/// Sources that lie close together, and the box that holds their directions.
struct Cluster {
  std::size_t first;
  std::size_t last;
  Cosines centre;
  Cosines half_size;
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

/// Some sources, and the methods that take their rows.
struct Part {
  Method method = Method::direct;
  /// For `direct`, only the members count, and no members means every source.
  Expansion expansion = {};
  std::optional<DelayDesign> delay = {};
  bool in_float = true;
  std::size_t sources = 0;
  double seconds_per_row = 0;  ///< By the cost model.
  /// Takes the rows that it reaches, and leaves `method` the others. Its layers are those of the
  /// untapered expansion, whose members all have one ellipse.
  std::optional<GridPlan> grid = {};
  std::shared_ptr<const SourceOrders> orders = std::make_shared<SourceOrders>();
};

/// Neighbouring channels, whose visibilities are the sum of some parts.
struct Segment {
  bool all_direct() const { return parts.front().method == Method::direct && !parts.front().grid; }

  IndexRange channels = {};
  std::vector<Part> parts = {};
};

using Plan = std::vector<Segment>;

}  // namespace skymodel
