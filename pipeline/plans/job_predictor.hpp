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

/// About what a plan holds, apart from any grid.
inline std::size_t plan_bytes(const SkyModel& model, std::size_t channels) {
  constexpr std::size_t overhead = 16 << 10;
  return overhead + 256 * model.components.size() + 32 * channels;
}

inline std::size_t plan_bytes(const Problem& problem) {
  return plan_bytes(problem.model, problem.observation.frequencies.size());
}

/// A Predictor, or the slabs that take its place, as a job uses it.
struct JobPredictor {
  bool on_gpu() const { return device.starts_with("cuda"); }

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
