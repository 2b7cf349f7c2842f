#pragma once

#include "core/base/warning.hpp"
#include "core/sky/image_sky.hpp"
#include "engine/costs/cost_model.hpp"

namespace skymodel {

/// How one image is predicted. A grid that fits in the memory is kept for every block. Failing
/// that, each block gets its own, a few w-planes at a time. Any rows that no grid is worth, or
/// can serve, take the pixels as points.
struct ImagePlan {
  /// `options` has the image's own share of the accuracy and of the memory.
  ImagePlan(const Image& image, const Observation& observation, Options own_options);

  int layers() const { return sky.rank() * sky.planes.count; }
  GridWork grid_work(bool in_float) const { return {sky.used_channels, layers(), 0, in_float}; }

  /// For some rows that are at hand.
  std::optional<GridPlan> grid_for(std::vector<Baseline> rows, std::size_t memory) const;
  /// The grid that would be kept in any amount of memory.
  std::optional<GridPlan> without_limit() const;

  /// The pixels as points, some rows of the image at a time.
  std::size_t strips() const;
  std::size_t strip_bytes() const;  ///< About how much each takes.
  SkyModel strip(std::size_t index) const;
  Options options_of_strips() const;
  Method method_of_strips(const Observation& observation) const;
  double point_seconds() const;  ///< For one row.

  std::string name() const;

  Options options;
  ImageSky sky;
  struct Precision {
    GridDesigner designer;
    bool in_float;
  };
  std::optional<Precision> usual;  ///< For the typical rows. Empty if there can be no grid.
  std::optional<GridPlan> kept;

  /// What the user may want to know, if `spare_memory` is left for the blocks' own grids.
  struct CostEstimate {
    Explanation explanation = {};
    Warnings warnings = {};
    double grid_share = 0;  ///< Of the rows.
  };
  CostEstimate estimate(std::size_t spare_memory) const;

 private:
  std::optional<Precision> precision_for(std::span<const Baseline> rows) const;
  std::optional<GridPlan> choose(std::vector<Baseline> sample, std::size_t rows, std::size_t memory,
                                 bool may_sweep) const;
  std::size_t strip_height() const;
};

}  // namespace skymodel
