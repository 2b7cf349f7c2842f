#include "pipeline/block_processor.hpp"

#include <algorithm>

#include "core/base/stopwatch.hpp"
#include "core/methods/blocks.hpp"
#include "engine/options.hpp"

namespace skymodel::io {
namespace {

template <typename Sample>
Sample* room_for(std::size_t count, Samples& buffer) {
  if (!std::holds_alternative<std::vector<Sample>>(buffer)) buffer.emplace<std::vector<Sample>>();
  auto& samples = std::get<std::vector<Sample>>(buffer);
  samples.resize(std::max(samples.size(), count));
  return samples.data();
}

}  // namespace

BlockProcessor::BlockProcessor(Plans& plans, const Selection& selection, Operation operation,
                               const FileOptions& options, JobProgress& progress,
                               BlockObserver* observer)
    : plans_(plans),
      selection_(selection),
      operation_(operation),
      progress_(progress),
      observer_(observer),
      row_choice_(selection, plans.strategy().cuts_at_horizon),
      combiner_(selection.description, operation, thread_count(options.compute)) {
  if (options.verify_rows > 0) verifier_.emplace(plans, selection, options, progress.components);
  if (plans.first().on_gpu())
    spot_check_.emplace(plans, selection, options.compute.accuracy, progress.components);
  const Stopwatch computing;
  if (plans.strategy().has_cache()) cache_.emplace(plans, selection, options, progress);
  seconds_ = computing.seconds();
}

void BlockProcessor::process(Block& block) {
  const BlockChannels channels(block.extent, selection_);
  const std::vector<RowGroup> groups = row_choice_.choose(block, channels);
  for (const RowGroup& group : groups) {
    std::visit(
        [&]<typename Sample>(const std::vector<Sample>&) {
          const auto* const predicted = predict<Sample>(block, channels, group);
          if (observer_ != nullptr) observer_->see(block, channels, group, predicted);
          combiner_.combine(block, channels, group.rows, predicted);
        },
        block.data);
  }
  if (operation_ == Operation::predict) {
    clear_unpredicted(block, channels, groups, selection_.description);
  }
}

/// Returns [row of the group][selected channel][correlation].
template <typename Sample>
const Sample* BlockProcessor::predict(const Block& block, const BlockChannels& channels,
                                      const RowGroup& group) {
  baselines_.clear();
  times_.clear();
  for (const std::size_t row : group.rows) {
    const Baseline read = baseline_in(block, row);
    const double interval =
        selection_.smearing.time ? selection_.intervals.of(block.label(row)) : 0;
    baselines_.push_back(
        {read.u, read.v, read.w, interval, block.antenna1[row], block.antenna2[row]});
    times_.push_back(block.time[row]);
  }
  const std::size_t rows = group.rows.size();
  const std::size_t correlations = selection_.description.setups[block.extent.setup].labels.size();
  auto* const predicted = room_for<Sample>(rows * channels.count * correlations, predicted_);
  const VisibilityBlock request =
      with_baselines({.data = View<Sample, 3>(predicted, {rows, channels.count, correlations}),
                      .first_channel = channels.first,
                      .times = View<const double, 1>(times_.data(), {rows})},
                     baselines_);

  // Always predict: the statistics need the model itself, and a GPU is spared the upload.
  const Stopwatch computing;
  if (cache_) {
    cache_->predict(block, group, request);
  } else {
    VisibilityBlock in_plan = request;
    in_plan.first_channel += plans_.place_of(group.key.setup).channels.first;
    plans_.predict(group.key, in_plan);
  }
  seconds_ += computing.seconds();
  progress_.finish_cells(rows * channels.count);
  if (verifier_) verifier_->inspect(group.key, request);
  if (spot_check_) spot_check_->inspect(group.key, request);
  return predicted;
}

void BlockProcessor::finish(Findings& findings) {
  if (spot_check_) spot_check_->finish();
  if (verifier_) findings.verification = verifier_->finish();
  findings.seconds_compute += seconds_;
  findings.statistics = combiner_.statistics();
  findings.horizon = plans_.horizon();
}

}  // namespace skymodel::io
