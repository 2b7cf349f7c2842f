#pragma once

#include "pipeline/sampler.hpp"

namespace skymodel::io {

/// Compares a sample of predicted rows with the reference, by the accuracy contract.
class Verifier {
 public:
  /// Checks `verify_rows` in each setup. For a model of many `points`, it checks a share of those
  /// rows' channels.
  Verifier(Plans& plans, const Selection& selection, const FileOptions& options, double points);
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;

  /// Takes all that was predicted for one key in one block.
  void inspect(const PlanKey& key, const VisibilityBlock& predicted) {
    sampler_.inspect(key, predicted);
  }

  /// Compares the last samples too.
  Verification finish();

 private:
  void compare(const SampleBatch& batch);

  int threads_;
  Sampler sampler_;
  Verification found_;
};

}  // namespace skymodel::io
