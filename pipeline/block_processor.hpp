#pragma once

#include "core/base/stopwatch.hpp"
#include "pipeline/block_observer.hpp"
#include "pipeline/prediction_cache.hpp"
#include "pipeline/selection/row_choice.hpp"
#include "pipeline/statistics.hpp"
#include "pipeline/verifier.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// Applies a model to block after block, and keeps the figures for the summary.
class BlockProcessor {
 public:
  /// Plans at once, so that a model or device that will not do is refused before any writing.
  BlockProcessor(const SkyModel& model, const Selection& selection, Operation operation,
                 const FileOptions& options, const Warn& warn, Communicator& comm);
  BlockProcessor(const BlockProcessor&) = delete;
  BlockProcessor& operator=(const BlockProcessor&) = delete;

  /// Call this once the source has its own rows. `observer` may be null.
  void start(BlockObserver* observer);
  void process(Block& block);

  /// Gives the root what all the ranks have found.
  void pool();

  /// Fills in what the blocks have shown. Throws if verification fails.
  void conclude(Summary& summary) const;

  Plans& plans() { return plans_; }
  const Statistics& statistics() const { return statistics_; }

 private:
  Options plan_options();
  template <typename Sample>
  const Sample* predict(const Block& block, const BlockChannels& channels, const RowGroup& group);
  template <typename Sample>
  void combine(const Block& block, std::vector<Sample>& data, const Sample* predicted,
               const BlockChannels& channels, std::span<const std::size_t> rows);
  void report(double terms);

  const Selection& selection_;
  Operation operation_;
  const FileOptions& options_;
  Warn warn_;
  Communicator& comm_;
  double components_;
  Stopwatch first_planning_;
  Plans plans_;
  std::optional<PredictionCache> cache_;
  double seconds_ = first_planning_.seconds();
  RowChoice row_choice_;
  std::optional<Verifier> verifier_;
  BlockObserver* observer_ = nullptr;

  std::vector<double> uvw_, intervals_, times_;
  std::vector<std::int32_t> antenna1_, antenna2_;
  Samples predicted_;
  std::vector<Statistics> row_statistics_;

  Statistics statistics_;
  double terms_done_ = 0;
  double terms_reported_ = 0;
};

}  // namespace skymodel::io
