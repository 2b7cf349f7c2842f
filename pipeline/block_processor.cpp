#include "pipeline/block_processor.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/polarisation.hpp"
#include "core/stopwatch.hpp"
#include "engine/planner.hpp"

namespace skymodel::io {
namespace {

Baseline baseline_in(const Block& block, std::size_t row) {
  const Baseline stored = {block.uvw[3 * row], block.uvw[3 * row + 1], block.uvw[3 * row + 2]};
  // Rounding in an autocorrelation's uvw would give it an imaginary part, which pyuvdata refuses.
  constexpr double millimetre = 1e-3;
  if (block.autocorrelation[row] != 0 && std::hypot(stored.u, stored.v, stored.w) < millimetre) {
    return {};
  }
  return stored;
}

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

}  // namespace

BlockProcessor::BlockProcessor(const SkyModel& model, const Selection& selection,
                               Operation operation, const FileOptions& options)
    : model_(model), selection_(selection), operation_(operation), options_(options) {
  predictor_for(selection.fields.front() - selection.description.fields.data(), 0);
  if (options.verify_rows > 0) {
    verifier_.emplace(model, selection, options.verify_rows, options.compute.accuracy);
  }
}

const Predictor& BlockProcessor::predictor_for(std::size_t field, std::size_t band) {
  if (const auto found = predictors_.find({field, band}); found != predictors_.end()) {
    return found->second;
  }
  // Each plan has its own copy of the model, so only as many are kept as fit in the memory.
  const std::size_t plan_bytes =
      256 * model_.components.size() + 32 * selection_.description.bands[band].frequencies.size();
  if (predictors_.size() * plan_bytes > options_.memory / 4) predictors_.clear();

  const Stopwatch planning;
  Options options = options_.compute;
  if (options.progress) options.progress = [this](double terms, double) { report(terms); };
  // The whole job, counted in this band's rows, so that every plan makes the same choice.
  options.expected_rows = selection_.cells / selection_.description.bands[band].frequencies.size();
  const auto made =
      predictors_.try_emplace({field, band}, model_, selection_.observation(field, band), options);
  seconds_ += planning.seconds();
  for (std::string& warning : made.first->second.warnings()) {
    if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(std::move(warning));
  }
  return made.first->second;
}

void BlockProcessor::report(double terms) const {
  options_.compute.progress(terms_done_ + terms, static_cast<double>(selection_.cells) *
                                                     static_cast<double>(model_.components.size()));
}

void BlockProcessor::process(Block& block) {
  choose_rows(block);
  for (auto first = rows_.begin(); first != rows_.end();) {
    const auto last = std::find_if(first, rows_.end(), [&](std::size_t row) {
      return block.field[row] != block.field[*first];
    });
    std::visit([&](auto& data) { apply(block, data, {first, last}); }, block.data);
    first = last;
  }
}

void BlockProcessor::choose_rows(Block& block) {
  const std::size_t width = block.flags.size() / block.extent.rows;
  rows_.clear();
  block.selected.resize(block.extent.rows);
  for (std::size_t row = 0; row < block.extent.rows; ++row) {
    const Baseline baseline = baseline_in(block, row);
    block.selected[row] = selection_.chosen[block.field[row]] ? 1 : 0;
    if (block.selected[row] == 0) {
      if (operation_ != Operation::predict || !baseline.usable()) continue;
      // The model of a field that was not chosen is zero.
      std::visit([&](auto& data) { std::fill_n(&data[row * width], width, 0); }, block.data);
    } else if (baseline.usable()) {
      rows_.push_back(row);
    } else if (std::ranges::count(std::span(&block.flags[row * width], width), 0) > 0) {
      fail(ErrorKind::input,
           "{}: {}: row {} is ({}, {}, {}) m; each must be finite and within {:g} m, unless the "
           "whole row is flagged",
           selection_.description.path.string(), selection_.description.uvw_name,
           block.row_number(row), baseline.u, baseline.v, baseline.w,
           limits::baseline_metres);
    }
  }
  std::ranges::stable_sort(rows_, {}, [&](std::size_t row) { return block.field[row]; });
}

template <typename Sample>
void BlockProcessor::apply(Block& block, std::vector<Sample>& data, Rows rows) {
  const Extent& extent = block.extent;
  const std::size_t field = block.field[rows.front()];
  const std::size_t products = selection_.description.bands[extent.band].correlations.size();

  uvw_.clear();
  for (const std::size_t row : rows) {
    const Baseline baseline = baseline_in(block, row);
    uvw_.insert(uvw_.end(), {baseline.u, baseline.v, baseline.w});
  }
  if (predicted_.index() != block.data.index()) predicted_.emplace<std::vector<Sample>>();
  auto& predicted = std::get<std::vector<Sample>>(predicted_);
  predicted.resize(std::max(predicted.size(), data.size()));
  const VisibilityBlock request = {
      .uvw = View<const double, 2>(uvw_.data(), {rows.size(), 3}),
      .data = View<Sample, 3>(predicted.data(), {rows.size(), extent.channels, products}),
      .first_channel = extent.first_channel};

  // Always predict: the statistics need the model itself, and a GPU is spared the upload.
  const Predictor& predictor = predictor_for(field, extent.band);
  const Stopwatch predicting;
  predictor.predict(request);
  seconds_ += predicting.seconds();
  terms_done_ += static_cast<double>(rows.size() * extent.channels) *
                 static_cast<double>(model_.components.size());
  if (options_.compute.progress) report(0);

  if (verifier_) verifier_->inspect(field, extent.band, request);
  combine(block, data, rows);
}

template <typename Sample>
void BlockProcessor::combine(const Block& block, std::vector<Sample>& data, Rows rows) {
  const auto& products = selection_.description.bands[block.extent.band].correlations;
  const std::size_t width = block.extent.channels * products.size();
  std::vector<std::uint8_t> counted(width);
  for (std::size_t index = 0; index < width; ++index) {
    counted[index] = carries_intensity(products[index % products.size()]) ? 1 : 0;
  }
  const Sample* const predicted = std::get<std::vector<Sample>>(predicted_).data();

  // Kept by row and added in order, so that the figures don't depend on the thread count.
  row_statistics_.assign(rows.size(), {});
  bool finite = true;
#pragma omp parallel for schedule(dynamic, 32) reduction(&& : finite) \
    num_threads(thread_count(options_.compute))
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::size_t first = rows[index] * width;
    const Sample* const model = predicted + index * width;
    if (block.autocorrelation[rows[index]] == 0) {
      row_statistics_[index] = measure(
          &data[first], model, {&block.flags[first], &block.weights[first], counted.data(), width});
    }
    finite = merge(std::span(&data[first], width), model, operation_) && finite;
  }
  if (!finite) {
    fail(ErrorKind::input, "the model overflows at some of {}'s channels; check its spectra",
         selection_.description.path.string());
  }
  for (const Statistics& row : row_statistics_) statistics_ += row;
}

void BlockProcessor::conclude(Summary& summary) const {
  if (verifier_) summary.verify_error = verifier_->conclude();
  const Predictor& predictor = predictors_.begin()->second;
  summary.device = predictor.device();
  summary.method = predictor.method();
  summary.seconds_compute = seconds_;
  summary.rms_before = statistics_.rms(statistics_.data);
  summary.rms_after = statistics_.rms(operation_ == Operation::predict    ? statistics_.model
                                      : operation_ == Operation::subtract ? statistics_.residual
                                                                          : statistics_.sum());
  summary.model_scale = statistics_.model_scale();
}

}  // namespace skymodel::io
