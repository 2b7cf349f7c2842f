#pragma once

#include "skymodel/predictor.hpp"

namespace skymodel::io {

/// The arguments of a Predictor.
struct Problem {
  const SkyModel& model;
  Observation observation;
  Options options;
};

/// A Predictor, or whatever takes its place, as the pipeline uses it.
struct Plan {
  std::function<void(const VisibilityBlock&)> predict;
  std::string device;
  Method method;
  Explanation explanation = {};
  std::vector<std::string> warnings = {};
  /// It must get all of its rows and channels in one call, before the stream starts.
  bool all_at_once = false;
};

using MakePlan = std::function<Plan(const Problem&)>;

}  // namespace skymodel::io
