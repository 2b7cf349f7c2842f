#include "pipeline/block_processor.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "core/methods/blocks.hpp"
#include "core/sky/polarisation.hpp"
#include "engine/options.hpp"

namespace skymodel::io {
namespace {

/// False if the model is not finite.
template <typename Real>
bool merge(std::span<std::complex<Real>> row, const std::complex<Real>* predicted,
           Operation operation) {
  auto* const data = reinterpret_cast<Real*>(row.data());
  const auto* const model = reinterpret_cast<const Real*>(predicted);
  const bool replace = operation == Operation::predict;
  const Real sign = operation == Operation::subtract ? -1 : 1;
  int overflows = 0;
  for (std::size_t index = 0; index < 2 * row.size(); ++index) {
    overflows |= std::isfinite(model[index]) ? 0 : 1;
    data[index] = replace ? model[index] : data[index] + sign * model[index];
  }
  return overflows == 0;
}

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
      options_(options),
      progress_(progress),
      observer_(observer),
      row_choice_(selection, plans.strategy().cuts_at_horizon) {
  if (options.verify_rows > 0) verifier_.emplace(plans, selection, options, progress.components);
  const Stopwatch computing;
  if (plans.strategy().predicts_ahead) cache_.emplace(plans, selection, options);
  seconds_ = computing.seconds();
}

void BlockProcessor::process(Block& block) {
  const BlockChannels channels(block.extent, selection_);
  const std::vector<RowGroup> groups = row_choice_.choose(block, channels);
  for (const RowGroup& group : groups) {
    std::visit(
        [&]<typename Sample>(std::vector<Sample>& data) {
          const auto* const predicted = predict<Sample>(block, channels, group);
          if (observer_ != nullptr) observer_->see(block, channels, group, predicted);
          combine(block, data, predicted, channels, group.rows);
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
    plans_.plan_for(group.key, rows)->predict(in_plan);
  }
  seconds_ += computing.seconds();
  progress_.finish_cells(rows * channels.count);
  if (verifier_) verifier_->inspect(group.key, request);
  return predicted;
}

template <typename Sample>
void BlockProcessor::combine(const Block& block, std::vector<Sample>& data, const Sample* predicted,
                             const BlockChannels& channels, std::span<const std::size_t> rows) {
  const auto& labels = selection_.description.setups[block.extent.setup].labels;
  const std::size_t correlations = labels.size();
  std::vector<std::uint8_t> counted(channels.count * correlations);
  for (std::size_t index = 0; index < counted.size(); ++index) {
    counted[index] = carries_intensity(labels[index % correlations]) ? 1 : 0;
  }

  // Kept by row and added in order, so that the figures don't depend on the thread count.
  row_statistics_.assign(rows.size(), {});
  bool finite = true;
#pragma omp parallel for schedule(dynamic, 32) reduction(&& : finite) \
    num_threads(thread_count(options_.compute)) if (rows.size() > 32)
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Sample* model = predicted + index * counted.size();
    for (const IndexRange& run : channels.runs) {
      const std::size_t first = (rows[index] * block.extent.channels + run.first) * correlations;
      const std::size_t width = run.count * correlations;
      if (block.autocorrelation[rows[index]] == 0) {
        row_statistics_[index] +=
            measure(&data[first], model,
                    {&block.flags[first], &block.weights[first], counted.data(), width});
      }
      finite = merge(std::span(&data[first], width), model, operation_) && finite;
      model += width;
    }
  }
  if (!finite) {
    fail(ErrorKind::input, "the model overflows at some of {}'s channels; check its spectra",
         selection_.description.path.string());
  }
  for (const Statistics& row : row_statistics_) statistics_ += row;
}

void BlockProcessor::finish(Findings& findings) {
  if (verifier_) findings.verification = verifier_->finish();
  findings.seconds_compute += seconds_;
  findings.statistics = statistics_;
  findings.horizon = plans_.horizon();
}

}  // namespace skymodel::io
