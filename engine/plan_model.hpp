#pragma once

#include "core/base/warning.hpp"
#include "core/sky/sources.hpp"
#include "engine/options.hpp"

namespace skymodel {

/// A model that is ready to be predicted.
///
/// No Engine plans. What cannot be planned ahead, because it depends on a block's own rows or
/// channels, is planned by BlockPlanner or ImagePredictor, whose `run` then applies the engines.
struct PlannedModel {
  using Run = std::function<void(const VisibilityBlock&, Operation, Progress&)>;

  /// Runs each part in turn.
  void run(const VisibilityBlock& block, Operation operation, Progress& progress) const;

  /// Adds a part whose one engine serves every block.
  void add_part(std::shared_ptr<const Engine> engine);

  Method method = Method::direct;
  Explanation explanation = {};
  std::size_t grid_bytes = 0;  ///< That the components keep.
  Warnings warnings = {};
  std::string device = "cpu";
  std::vector<Run> parts = {};  ///< The components, and each dense image.
};

/// Picks the device and the methods. The arguments have been validated. With `dense`, the images
/// count as dense however few pixels they have.
PlannedModel plan_model(const SkyModel& model, const Observation& observation,
                        const Options& options, bool dense = false);

/// The same, for the model's components alone.
PlannedModel plan_components(const SkyModel& model, const Observation& observation,
                             const Options& options);
PlannedModel plan_sources(const std::shared_ptr<const Sources>& sources, const Options& options);

}  // namespace skymodel
