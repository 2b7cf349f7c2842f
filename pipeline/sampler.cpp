#include "pipeline/sampler.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "core/base/units.hpp"
#include "core/methods/blocks.hpp"

namespace skymodel::io {

void SampleBatch::Sample::add_exact(const cpu::Reference& of) {
  exact.resize(values.size());
  const VisibilityBlock block = {
      .data = View<std::complex<double>, 3>(exact.data(), {1, 1, exact.size()}),
      .first_channel = channel,
      .times = View<const double, 1>(&time, {1})};
  Progress progress;
  of.apply(with_baselines(block, {&baseline, 1}), Operation::add, progress);
  flux_power += of.flux_power(frequency, baseline, time);
}

Verification::Powers SampleBatch::compare(Sample sample) const {
  sample.add_exact(*reference);
  Verification::Powers powers;
  for (std::size_t correlation = 0; correlation < sample.exact.size(); ++correlation) {
    powers += {std::norm(sample.values[correlation] - sample.exact[correlation]),
               std::norm(sample.exact[correlation]), sample.flux_power};
  }
  return powers;
}

Sampler::Sampler(Plans& plans, const Selection& selection, std::size_t rows, double samples,
                 Take take)
    : plans_(plans), selection_(selection), rows_(rows), take_(std::move(take)) {
  constexpr double fewest_samples = 4;
  double in_the_rows = 0;
  for (const SetupSelection& setup : selection.setups)
    in_the_rows += static_cast<double>(std::min(rows, setup.rows) * setup.channels);
  channel_share_ = std::max(samples, fewest_samples) / in_the_rows;
}

/// One row from each equal share of them, at an offset that cannot fall in step with baselines.
std::size_t Sampler::due(std::size_t sample, std::size_t rows) const {
  const auto index = static_cast<double>(sample);
  const double share = std::max(1.0, static_cast<double>(rows) / static_cast<double>(rows_));
  return static_cast<std::size_t>(share * (index + std::fmod(index * std::numbers::phi, 1.0)));
}

void Sampler::inspect(const PlanKey& key, const VisibilityBlock& predicted) {
  Schedule& schedule = schedules_[{key.setup, predicted.first_channel}];
  const std::size_t rows = selection_.setups[key.setup].rows;
  std::size_t next = due(schedule.taken, rows);
  for (std::size_t row = 0; row < shape_of(predicted)[0] && schedule.taken < rows_; ++row) {
    if (schedule.seen++ < next) continue;
    if (baseline_of(predicted, row).zero()) continue;  // It has no phase to get wrong.
    next = due(++schedule.taken, rows);
    take_row(key, predicted, row);
  }
}

/// The first is always drawn, and the irrational step spreads the rest over rows and channels.
bool Sampler::draw_channel() {
  const double next = draw_ + std::numbers::phi;
  return std::exchange(draw_, next - std::floor(next)) < channel_share_;
}

void Sampler::take_row(const PlanKey& key, const VisibilityBlock& predicted, std::size_t row) {
  const Baseline baseline = baseline_of(predicted, row);
  bool any = false;
  for (std::size_t channel = 0; channel < shape_of(predicted)[1]; ++channel) {
    if (!draw_channel()) continue;
    if (!std::exchange(any, true))
      turn_to(key, plans_.seen_by(key, baseline, predicted.times.value()(row)));
    const std::size_t in_setup = predicted.first_channel + channel;
    waiting_.samples.push_back(
        {baseline, predicted.times.value()(row), in_setup, frequencies_[in_setup]});
    for (std::size_t correlation = 0; correlation < shape_of(predicted)[2]; ++correlation) {
      std::visit(
          [&](const auto& data) {
            waiting_.samples.back().values.emplace_back(data(row, channel, correlation));
          },
          predicted.data);
    }
  }
  if (!any) return;

  double longest_path = waiting_.reference->longest_path(baseline);
  if (selection_.description.fields[key.field].phasing == Phasing::unprojected) {
    longest_path += std::abs(baseline.w);
  }
  const double phase = 2 * pi * longest_path * selection_.highest_frequency / speed_of_light;
  const double stored = predicted.data.index() == 0 ? 0x1p-24 : 0x1p-53;
  waiting_.rounding = std::max(waiting_.rounding, stored + 4 * 0x1p-53 * phase);

  constexpr std::size_t enough_for_all_threads = 1024;
  if (waiting_.samples.size() >= enough_for_all_threads) flush();
}

void Sampler::turn_to(const PlanKey& key, std::optional<ComponentIndices> components) {
  if (waiting_.reference && key_.key() == key.key() && components_ == components) return;
  flush();
  key_ = key;
  components_ = std::move(components);
  waiting_ = {std::make_shared<cpu::Reference>(plans_.reference_for(key, components_)), key.setup};
  frequencies_ = selection_.selected(key.setup, &SpectralSetup::frequencies);
}

void Sampler::add_maps() {
  plans_.visit_map_shares([&](Plans& share) {
    std::optional<ComponentIndices> seen;
    std::optional<cpu::Reference> reference;
    for (SampleBatch::Sample& sample : waiting_.samples) {
      auto now = share.seen_by(key_, sample.baseline, sample.time);
      if (!reference || now != seen)
        reference.emplace(share.reference_for(key_, seen = std::move(now)));
      sample.add_exact(*reference);
    }
  });
}

void Sampler::flush() {
  if (waiting_.samples.empty()) return;
  add_maps();
  take_(std::exchange(waiting_, SampleBatch{waiting_.reference, waiting_.setup}));
}

}  // namespace skymodel::io
