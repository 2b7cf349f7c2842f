#pragma once

#include <atomic>

#include "core/methods/plan.hpp"
#include "cpu/isa.hpp"
#include "engine/plan_cache.hpp"

namespace skymodel {

/// Finds each block its plan on the CPU. A block with other than the usual channels gets a plan of
/// its own, so that it pays for no others. So does one whose rows show a much better way, such as a
/// grid, if the typical uvw were not given or were unlike them.
class BlockPlanner {
 public:
  BlockPlanner(std::shared_ptr<const Sources> sources, IndexRange usual_channels, Options options,
               const cpu::Cores& cores);

  /// For the usual channels.
  const Plan& plan() const { return *usual_.plan; }
  /// Of the sources, and of that plan's tables and grids.
  std::size_t bytes() const;

  void run(const VisibilityBlock& block, Operation operation, Progress& progress) const;

 private:
  struct Planned {
    std::shared_ptr<const Plan> plan;
    std::shared_ptr<const Engine> engine;
    std::size_t bytes;
    /// Set once the plan has run, and so has made any grids.
    std::shared_ptr<std::atomic<bool>> has_run = std::make_shared<std::atomic<bool>>();
  };

  Planned for_block(const VisibilityBlock& block) const;
  Planned with_engine(Plan plan) const;
  Planned for_channels(IndexRange channels) const;

  std::shared_ptr<const Sources> sources_;
  IndexRange usual_channels_;
  Options options_;
  cpu::Cores cores_;
  Planned usual_;
  mutable PlanCache<IndexRange, Planned> others_;
};

}  // namespace skymodel
