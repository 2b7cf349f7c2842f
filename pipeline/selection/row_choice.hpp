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
  /// With `by_time`, each group has one time, as those of a drifting field always have.
  explicit RowChoice(const Selection& selection, bool by_time = false)
      : selection_(selection), by_time_(by_time) {}

  /// Sets Block::selected. The groups are valid until the next call.
  std::vector<RowGroup> choose(Block& block, const BlockChannels& channels);

 private:
  const Selection& selection_;
  bool by_time_;
  std::vector<std::size_t> rows_;
};

/// Why a selected row stops the job, unless it is wholly flagged.
struct RowFault {
  std::string text;
  bool has_model = false;  ///< A flagged one is still predicted, without time smearing.
};

/// `number` is the row's in the file.
std::optional<RowFault> fault_of(const RowLabel& row, std::size_t number,
                                 const Selection& selection);

/// A row's uvw, exactly zero for an autocorrelation.
Baseline baseline_in(const RowLabel& row);
Baseline baseline_in(const Block& block, std::size_t row);

/// Makes zero the prediction for the samples that are not in `groups` and `channels`. But a
/// selected row with bad uvw stays as it is: in a file as it was read, and in a column as that held
/// it.
void clear_unpredicted(Block& block, const BlockChannels& channels,
                       const std::vector<RowGroup>& groups, const Description& file);

}  // namespace skymodel::io
