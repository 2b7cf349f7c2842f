#pragma once

#include <span>

#include "pipeline/plans/plans.hpp"

namespace skymodel::io {

/// The selected channels of a block.
struct BlockChannels {
  BlockChannels(const Extent& extent, const Selection& selection);

  std::vector<IndexRange> runs;  ///< Counted from the block's first channel.
  std::size_t first = 0;         ///< Among the setup's selected channels.
  std::size_t count = 0;
};

/// Rows of a block that one plan predicts.
struct RowGroup {
  PlanKey key;
  std::span<const std::size_t> rows;
};

/// Finds the rows that get the model, block after block, and checks what they will need.
class RowChoice {
 public:
  explicit RowChoice(const Selection& selection) : selection_(selection) {}

  /// Sets Block::selected. The groups are valid until the next call.
  std::vector<RowGroup> choose(Block& block, const BlockChannels& channels);

  const RowTiming& timing() const { return timing_; }

 private:
  bool usable(const Block& block, std::size_t row) const;
  void note_timing(const Block& block, std::size_t row);

  const Selection& selection_;
  std::vector<std::size_t> rows_;
  double last_time_ = NAN;
  RowTiming timing_;
};

Warnings warnings_about(const RowTiming& timing, const Selection& selection);

/// A row's uvw, exactly zero for an autocorrelation.
Baseline baseline_in(const RowLabel& row);
Baseline baseline_in(const Block& block, std::size_t row);

/// A row's interval, or 0 where a flag excuses a bad one.
double interval_in(const Block& block, std::size_t row);

/// Makes zero the prediction for the samples that are not in `groups` and `channels`. But a
/// selected row with bad uvw stays as it is: in a file as it was read, and in a column as that held
/// it.
void clear_unpredicted(Block& block, const BlockChannels& channels,
                       const std::vector<RowGroup>& groups, const Description& file);

}  // namespace skymodel::io
