#pragma once

#include "core/base/warning.hpp"
#include "skymodel/predictor.hpp"

namespace skymodel::io {

/// The arguments of a Predictor.
struct Problem {
  const SkyModel& model;
  Observation observation;
  Options options;
};

/// A Predictor, or the slabs that take its place, as a job uses it.
struct JobPredictor {
  std::function<void(const VisibilityBlock&)> predict;
  std::string device;
  Method method;
  Explanation explanation = {};
  Warnings warnings = {};
  /// It must get all of its rows and channels in one call, before the stream starts.
  bool all_at_once = false;
};

using MakeJobPredictor = std::function<JobPredictor(const Problem&)>;

}  // namespace skymodel::io
