#pragma once

#include "cpu/grid/grid.hpp"
#include "engine/image_plan.hpp"
#include "engine/lazy.hpp"

namespace skymodel {

/// Runs an image's plan on the CPU.
class ImageEngine : public Engine {
 public:
  /// The blocks' own grids may take `spare_memory`.
  ImageEngine(ImagePlan plan, Observation observation, std::size_t spare_memory,
              const cpu::Cores& cores);

  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const override;
  std::string device() const override { return "cpu"; }

 private:
  /// The block has only channels in the image's band, and `pending` are its rows. Those that a
  /// step takes are made unusable, which hides them from the next.
  struct Task {
    std::vector<VisibilityBlock> stretches;
    std::vector<Baseline>& pending;
    Operation operation;
    Progress& progress;
  };

  void read(const cpu::Grid& grid, std::size_t sweeps, const Task& task) const;
  void from_kept_grid(const GridChoice& choice, const Task& task) const;
  void from_own_grid(Task task) const;
  void from_points(const VisibilityBlock& rows, Progress& progress) const;

  ImagePlan plan_;
  Observation observation_;
  std::size_t spare_memory_;
  cpu::Cores cores_;
  Lazy<cpu::Grid> kept_;
};

}  // namespace skymodel
