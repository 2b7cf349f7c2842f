#pragma once

#include "cpu/grid/grid.hpp"
#include "engine/block_planner.hpp"
#include "engine/image_plan.hpp"

namespace skymodel {

/// Strips of a model's images as points, by the image, the strip and the channels.
using StripCache = PlanCache<std::tuple<const ImagePlan*, std::size_t, IndexRange>, BlockPlanner>;

/// Predicts one image on the CPU, as its ImagePlan says.
class ImagePredictor {
 public:
  /// A block's own grid may take `spare_memory`. `strips` has its share of that.
  ImagePredictor(ImagePlan plan, Observation observation, std::size_t spare_memory,
                 std::shared_ptr<StripCache> strips, const cpu::Cores& cores);

  void run(const VisibilityBlock& block, Operation operation, Progress& progress) const;

 private:
  // In the order in which they take rows.
  void from_kept_grid(const GridPlan& plan, cpu::Work& work) const;
  void from_own_grid(cpu::Work& work) const;
  void from_points(const cpu::Work& work) const;

  void degrid(const cpu::Grid& grid, std::size_t sweeps, cpu::Work& work) const;
  std::shared_ptr<const BlockPlanner> strip_for(std::size_t index,
                                                const VisibilityBlock& block) const;

  ImagePlan plan_;
  Observation observation_;
  std::size_t spare_memory_;
  std::shared_ptr<StripCache> strips_;
  cpu::Cores cores_;
  Lazy<cpu::Grid> kept_;
};

}  // namespace skymodel
