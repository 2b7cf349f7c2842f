#include "pipeline/verifier.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/base/units.hpp"
#include "core/methods/blocks.hpp"
#include "engine/options.hpp"

namespace skymodel::io {

Verifier::Verifier(Plans& plans, const Selection& selection, const FileOptions& options,
                   double points)
    : plans_(plans),
      selection_(selection),
      rows_(options.verify_rows),
      threads_(thread_count(options.compute)) {
  // The reference takes about a twentieth of a second for these.
  constexpr double terms_for_a_row = 1 << 20;
  constexpr double fewest_samples = 4;
  double wanted = 0;
  for (const SetupSelection& setup : selection.setups) {
    found_.powers.emplace_back(setup.channels);
    wanted += static_cast<double>(std::min(rows_, setup.rows) * setup.channels);
  }
  const double affordable = static_cast<double>(rows_) * terms_for_a_row / std::max(points, 1.0);
  channel_share_ = std::max(affordable, fewest_samples) / wanted;
}

/// One row from each equal share of them, at an offset that cannot fall in step with baselines.
std::size_t Verifier::due(std::size_t sample, std::size_t rows) const {
  const auto index = static_cast<double>(sample);
  const double share = std::max(1.0, static_cast<double>(rows) / static_cast<double>(rows_));
  return static_cast<std::size_t>(share * (index + std::fmod(index * std::numbers::phi, 1.0)));
}

void Verifier::inspect(const PlanKey& key, const VisibilityBlock& predicted) {
  Schedule& schedule = schedules_[{key.setup, predicted.first_channel}];
  const std::size_t rows = selection_.setups[key.setup].rows;
  for (std::size_t row = 0; row < shape_of(predicted)[0]; ++row) {
    if (schedule.taken == rows_ || schedule.seen++ < due(schedule.taken, rows)) continue;
    if (baseline_of(predicted, row).zero()) continue;  // It has no phase to get wrong.
    schedule.taken += 1;
    take_row(key, predicted, row);
  }
}

/// The first is always drawn, and the irrational step spreads the rest over rows and channels.
bool Verifier::draw_channel() {
  return std::exchange(draw_, std::fmod(draw_ + std::numbers::phi, 1.0)) < channel_share_;
}

void Verifier::take_row(const PlanKey& key, const VisibilityBlock& predicted, std::size_t row) {
  const Baseline baseline = baseline_of(predicted, row);
  const std::size_t before = found_.samples;
  for (std::size_t channel = 0; channel < shape_of(predicted)[1]; ++channel) {
    if (!draw_channel()) continue;
    if (found_.samples == before) turn_to(key, plans_.seen_by(key, predicted, row));
    Sample& sample = waiting_.emplace_back(Sample{baseline, predicted.first_channel + channel});
    for (std::size_t correlation = 0; correlation < shape_of(predicted)[2]; ++correlation) {
      std::visit(
          [&](const auto& data) { sample.values.emplace_back(data(row, channel, correlation)); },
          predicted.data);
    }
    found_.samples += 1;
  }
  if (found_.samples == before) return;

  double longest_path = reference_->longest_path(baseline);
  if (selection_.description.fields[key.field].phasing == Phasing::unprojected) {
    longest_path += std::abs(baseline.w);
  }
  const double phase = 2 * pi * longest_path * selection_.highest_frequency / speed_of_light;
  const double stored = predicted.data.index() == 0 ? 0x1p-24 : 0x1p-53;
  found_.rounding = std::max(found_.rounding, stored + 4 * 0x1p-53 * phase);

  constexpr std::size_t enough_for_all_threads = 1024;
  if (waiting_.size() >= enough_for_all_threads) compare_waiting();
}

void Verifier::turn_to(const PlanKey& key, std::optional<ComponentIndices> components) {
  if (reference_ && key_.key() == key.key() && components_ == components) return;
  compare_waiting();
  key_ = key;
  components_ = std::move(components);
  reference_ = plans_.reference_for(key, components_);
  frequencies_ = selection_.selected(key.setup, &SpectralSetup::frequencies);
}

Verifier::Powers Verifier::compare(const Sample& sample) const {
  std::vector<std::complex<double>> exact(sample.values.size());
  const VisibilityBlock block = {
      .data = View<std::complex<double>, 3>(exact.data(), {1, 1, exact.size()}),
      .first_channel = sample.channel};
  Progress progress;
  reference_->apply(with_baselines(block, {&sample.baseline, 1}), Operation::predict, progress);

  const double flux = reference_->flux_power(frequencies_[sample.channel]);
  Powers powers;
  for (std::size_t correlation = 0; correlation < exact.size(); ++correlation) {
    powers += {std::norm(sample.values[correlation] - exact[correlation]),
               std::norm(exact[correlation]), flux};
  }
  return powers;
}

void Verifier::compare_waiting() {
  // Kept apart and added in order, so that the figure doesn't depend on the thread count.
  std::vector<Powers> powers(waiting_.size());
#pragma omp parallel for schedule(dynamic) num_threads(threads_)
  for (std::size_t index = 0; index < powers.size(); ++index)
    powers[index] = compare(waiting_[index]);
  for (std::size_t index = 0; index < powers.size(); ++index) {
    found_.powers[key_.setup][waiting_[index].channel] += powers[index];
  }
  waiting_.clear();
}

Verification Verifier::finish() {
  compare_waiting();
  return found_;
}

}  // namespace skymodel::io
