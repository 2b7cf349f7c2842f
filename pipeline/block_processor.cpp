#include "pipeline/block_processor.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/parcel.hpp"
#include "core/sky/image.hpp"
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

template <typename T>
View<const T, 1> rows_of_column(const std::vector<T>& column, std::span<const std::size_t> rows,
                                std::vector<T>& buffer) {
  buffer.resize(rows.size());
  std::ranges::transform(rows, buffer.begin(), [&](std::size_t row) { return column[row]; });
  return {buffer.data(), {rows.size()}};
}

}  // namespace

BlockProcessor::BlockProcessor(const SkyModel& model, const Selection& selection,
                               Operation operation, const FileOptions& options, const Warn& warn,
                               Communicator& comm)
    : selection_(selection),
      operation_(operation),
      options_(options),
      warn_(warn),
      comm_(comm),
      components_(static_cast<double>(count_points(model))),
      plans_(model, selection, plan_options(), warn, comm),
      row_choice_(selection) {
  if (options.verify_rows > 0) verifier_.emplace(plans_, selection, options, components_);
}

void BlockProcessor::start(BlockObserver* observer) {
  observer_ = observer;
  if (plans_.cache_memory() == 0) return;
  const Stopwatch computing;
  cache_.emplace(plans_, selection_, thread_count(options_.compute));
  seconds_ += computing.seconds();
}

Options BlockProcessor::plan_options() {
  Options options = options_.compute;
  options.memory = options_.memory;
  if (options.progress) options.progress = [this](double terms, double) { report(terms); };
  return options;
}

void BlockProcessor::report(double terms) {
  // A prediction cache runs ahead of the blocks, and may predict more than they need.
  const double total = static_cast<double>(selection_.cells) * components_;
  terms_reported_ = std::clamp(terms_done_ + terms, terms_reported_, total);
  options_.compute.progress(terms_reported_, total);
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
  uvw_.clear();
  intervals_.clear();
  for (const std::size_t row : group.rows) {
    const Baseline baseline = baseline_in(block, row);
    uvw_.insert(uvw_.end(), {baseline.u, baseline.v, baseline.w});
    if (selection_.smearing.time) intervals_.push_back(interval_in(block, row));
  }
  const std::size_t rows = group.rows.size();
  const std::size_t correlations = selection_.description.setups[block.extent.setup].labels.size();
  auto* const predicted = room_for<Sample>(rows * channels.count * correlations, predicted_);
  VisibilityBlock request = {
      .uvw = View<const double, 2>(uvw_.data(), {rows, 3}),
      .data = View<Sample, 3>(predicted, {rows, channels.count, correlations}),
      .first_channel = channels.first,
      .times = rows_of_column(block.time, group.rows, times_),
      .antenna1 = rows_of_column(block.antenna1, group.rows, antenna1_),
      .antenna2 = rows_of_column(block.antenna2, group.rows, antenna2_)};
  if (selection_.smearing.time)
    request.intervals = View<const double, 1>(intervals_.data(), {rows});

  // Always predict: the statistics need the model itself, and a GPU is spared the upload.
  const Stopwatch computing;
  if (cache_) {
    cache_->predict(block, group, request);
  } else {
    VisibilityBlock in_plan = request;
    in_plan.first_channel += plans_.place_of(group.key.setup).channels.first;
    plans_.predictor_for(group.key, rows).predict(in_plan);
  }
  seconds_ += computing.seconds();
  terms_done_ += static_cast<double>(rows * channels.count) * components_;
  if (options_.compute.progress) report(0);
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

void BlockProcessor::pool() {
  reduce(comm_, statistics_, [](Statistics& sums, const Statistics& more) { sums += more; });
  reduce(comm_, seconds_,
         [](double& longest, double other) { longest = std::max(longest, other); });
  plans_.pool();
  row_choice_.pool(comm_);
  if (verifier_) verifier_->pool(comm_);
}

void BlockProcessor::conclude(Summary& summary) const {
  if (verifier_) {
    summary.verify_error = verifier_->conclude();
    summary.verify_samples = verifier_->samples();
  }
  plans_.conclude(summary);
  for (const std::string& warning : row_choice_.warnings()) warn_(warning);
  summary.seconds_compute = seconds_;
  summarise_fit(statistics_, operation_, summary);
}

}  // namespace skymodel::io
