#pragma once

#include <array>
#include <deque>
#include <future>

#include "core/base/stopwatch.hpp"
#include "pipeline/job_progress.hpp"
#include "pipeline/row_request.hpp"

namespace skymodel::io {

/// Predicts two blocks at once, each on a thread of its own. So a GPU has the next block's chunks
/// while it ends the last one's, and while the host subtracts those.
class PredictionQueue {
 public:
  PredictionQueue(Plans& plans, const Selection& selection)
      : plans_(plans), selection_(selection), row_choice_(selection) {}

  /// All the groups of the block before last must have been taken, and be done with.
  void start(Block& block);

  /// Waits for the next group's prediction, in the order of the blocks and of RowChoice. Meanwhile
  /// the user may cancel.
  const VisibilityBlock& take(JobProgress& progress);

  /// During which any block that has been taken was being planned or predicted.
  double seconds() const { return seconds_; }

 private:
  struct Group {
    RowRequest rows;
    VisibilityBlock request;
    std::size_t first_in_plan = 0;  ///< Of the request's channels.
    std::shared_ptr<const JobPredictor> plan;
  };

  struct Slot {
    std::deque<Group> groups;
    std::size_t taken = 0;
    std::shared_ptr<void> room;
    std::size_t room_bytes = 0;
    double started = 0;
    std::future<double> ended;  ///< Last, so that its thread ends first.
  };

  std::byte* room_in(Slot& slot, std::size_t bytes) const;

  Plans& plans_;
  const Selection& selection_;
  RowChoice row_choice_;
  Stopwatch clock_;
  double seconds_ = 0;
  double counted_until_ = 0;
  std::size_t started_ = 0;  ///< Blocks, without those that have no group.
  std::size_t finished_ = 0;
  std::array<Slot, 2> slots_;
};

}  // namespace skymodel::io
