#pragma once

#include "pipeline/plans/job_predictor.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// How a job's rows get their model. This is the one place that asks whether the model has images.
/// The defaults suit a few components.
struct Strategy {
  static Strategy choose(const SkyModel& model, const Selection& selection, const Options& options,
                         double share_of_rows, bool cuts_at_horizon);

  /// What the blocks in flight should have, given --memory and the job's first plan.
  std::size_t block_memory(std::size_t memory, const JobPredictor& plan) const;

  /// Of the job's rows, about how many this process will get.
  double share_of_rows = 1;
  /// A grid may pay, so the plans need Options::typical_uvw.
  bool may_grid = false;
  /// The model's grid is large and slow to make. So setups share a plan where they can, one plan is
  /// held at a time with all the memory, and its grid must reach the longest rows.
  bool large_grid = false;
  /// The plans give Stokes planes to a PredictionCache, and not correlations to each block.
  bool predicts_ahead = false;
  /// The selection's horizon may leave components out, so each time is predicted on its own.
  bool cuts_at_horizon = false;
};

}  // namespace skymodel::io
