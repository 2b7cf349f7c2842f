#pragma once

#include "core/methods/plan.hpp"
#include "core/sky/image_sky.hpp"

namespace skymodel {

/// How one image is predicted. A grid that fits in the memory is kept for every block. Failing
/// that, each block gets its own, a few planes at a time. Any rows that no grid is worth, or
/// can serve, take the pixels as points.
struct ImagePlan {
  /// `options` has the image's own share of the accuracy and of the memory.
  ImagePlan(const Image& image, const Observation& observation, Options own_options);

  int layers() const { return sky.rank() * sky.planes.count; }

  /// For some rows that are at hand.
  std::optional<GridChoice> grid_for(std::vector<Baseline> rows, std::size_t memory) const;
  /// The grid that would be kept in any amount of memory.
  std::optional<GridChoice> without_limit() const;

  /// The pixels as points, some rows of the image at a time.
  std::size_t strips() const;
  SkyModel strip(std::size_t index) const;
  Options options_of_strips() const;
  Method method_of_strips(const Observation& observation) const;

  std::string name() const;

  Options options;
  ImageSky sky;
  struct Precision {
    GridDesigner designer;
    bool in_float;
  };
  std::optional<Precision> usual;  ///< For the typical rows. Empty if there can be no grid.
  std::optional<GridChoice> kept;

  /// What the user may want to know, if `spare_memory` is left for the blocks' own grids.
  struct CostEstimate {
    Explanation explanation = {};
    std::vector<std::string> warnings = {};
    double grid_share = 0;  ///< Of the rows.
  };
  CostEstimate estimate(std::size_t spare_memory) const;

 private:
  std::optional<Precision> precision_for(std::span<const Baseline> rows) const;
  std::optional<GridChoice> choose(std::vector<Baseline> sample, std::size_t rows,
                                   std::size_t memory, bool may_sweep) const;
  double point_seconds() const;
  std::size_t strip_height() const;
};

}  // namespace skymodel
