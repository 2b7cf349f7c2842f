#pragma once

#include <future>

#include "pipeline/sampler.hpp"

namespace skymodel::io {

/// Compares a sample of a GPU's predictions with the reference, on a thread of its own. Either call
/// throws ErrorKind::accuracy once they are seen to disagree.
class SpotCheck {
 public:
  SpotCheck(Plans& plans, const Selection& selection, double accuracy, double points);
  SpotCheck(const SpotCheck&) = delete;
  SpotCheck& operator=(const SpotCheck&) = delete;

  /// Takes all that was predicted for one key in one block.
  void inspect(const PlanKey& key, const VisibilityBlock& predicted);

  /// Waits for the last samples.
  void finish();

 private:
  void start(SampleBatch batch);
  void compare(const SampleBatch& batch);
  void wait();

  std::string device_;
  double accuracy_;
  Sampler sampler_;
  Verification::Powers powers_;
  double rounding_ = 0;
  std::future<void> comparing_;  ///< Last, so that it ends first.
};

}  // namespace skymodel::io
