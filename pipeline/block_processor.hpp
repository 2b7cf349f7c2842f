#pragma once

#include "pipeline/block_observer.hpp"
#include "pipeline/combiner.hpp"
#include "pipeline/gains/flags.hpp"
#include "pipeline/gpu/prediction_queue.hpp"
#include "pipeline/gpu/spot_check.hpp"
#include "pipeline/job_progress.hpp"
#include "pipeline/plans/prediction_cache.hpp"
#include "pipeline/selection/row_choice.hpp"
#include "pipeline/verifier.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// Applies a model to block after block, and keeps the figures for the summary.
class BlockProcessor {
 public:
  /// The source must know its rows by now, and the plans have started. `observer` may be null.
  BlockProcessor(Plans& plans, const Selection& selection, Operation operation,
                 const FileOptions& options, JobProgress& progress, BlockObserver* observer);

  /// If Strategy::queues_blocks(), call this for each block before the last one is processed.
  void start(Block& block) { queue_.value().start(block); }
  void process(Block& block);

  /// Adds what the blocks have shown.
  void finish(Findings& findings);

 private:
  template <typename Sample>
  VisibilityBlock predict(const Block& block, const BlockChannels& channels, const RowGroup& group);

  Plans& plans_;
  const Selection& selection_;
  Operation operation_;
  JobProgress& progress_;
  BlockObserver* observer_;
  RowChoice row_choice_;
  Combiner combiner_;
  std::optional<GainFlags> gain_flags_;
  std::optional<PredictionCache> cache_;
  std::optional<PredictionQueue> queue_;
  std::optional<Verifier> verifier_;
  std::optional<SpotCheck> spot_check_;

  RowRequest request_;
  Samples predicted_;
  double seconds_ = 0;
};

}  // namespace skymodel::io
