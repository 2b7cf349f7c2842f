#include "pipeline/verifier.hpp"

#include <algorithm>
#include <numbers>

#include "core/fail.hpp"
#include "core/units.hpp"

namespace skymodel::io {

double Verifier::Powers::relative_error() const {
  return error == 0 ? 0 : std::sqrt(error / std::max(visibility, flux));
}

Verifier::Verifier(Plans& plans, const Selection& selection, std::size_t rows, double accuracy)
    : plans_(plans), selection_(selection), samples_(rows), accuracy_(accuracy) {
  for (const BandSelection& band : selection.bands) powers_.emplace_back(band.channels);
}

/// One row from each equal share of them, at an offset that cannot fall in step with baselines.
std::size_t Verifier::due(std::size_t sample, std::size_t rows) const {
  const auto index = static_cast<double>(sample);
  const double share = std::max(1.0, static_cast<double>(rows) / static_cast<double>(samples_));
  return static_cast<std::size_t>(share * (index + std::fmod(index * std::numbers::phi, 1.0)));
}

void Verifier::inspect(const Scene& scene, const VisibilityBlock& predicted) {
  Schedule& schedule = schedules_[{scene.band, predicted.first_channel}];
  const std::size_t rows = selection_.bands[scene.band].rows;
  for (std::size_t row = 0; row < shape_of(predicted)[0]; ++row) {
    if (schedule.taken == samples_ || schedule.seen++ < due(schedule.taken, rows)) continue;
    if (baseline_of(predicted, row).zero()) continue;  // It has no phase to get wrong.
    schedule.taken += 1;
    if (!reference_ || reference_key_ != scene.key()) {
      reference_ = plans_.reference_for(scene);
      reference_key_ = scene.key();
      frequencies_ = selection_.selected(scene.band, &Band::frequencies);
    }
    compare(scene, predicted, row);
  }
}

void Verifier::compare(const Scene& scene, const VisibilityBlock& predicted, std::size_t row) {
  const std::size_t channels = shape_of(predicted)[1];
  const std::size_t products = shape_of(predicted)[2];
  const Baseline baseline = baseline_of(predicted, row);
  const std::array uvw = {baseline.u, baseline.v, baseline.w};
  std::vector<std::complex<double>> exact(channels * products);
  const Progress::Callback silent;
  Progress progress(silent, 0);
  reference_->apply({.uvw = View<const double, 2>(uvw.data(), {1, 3}),
                     .data = View<std::complex<double>, 3>(exact.data(), {1, channels, products}),
                     .first_channel = predicted.first_channel,
                     .intervals = View<const double, 1>(&baseline.interval, {1})},
                    Operation::predict, progress);

  for (std::size_t channel = 0; channel < channels; ++channel) {
    const std::size_t in_band = predicted.first_channel + channel;
    const double flux = reference_->flux_power(frequencies_[in_band]);
    Powers& powers = powers_[scene.band][in_band];
    for (std::size_t product = 0; product < products; ++product) {
      const std::complex<double> want = exact[channel * products + product];
      const auto got = std::visit(
          [&](const auto& data) { return std::complex<double>(data(row, channel, product)); },
          predicted.data);
      powers.error += std::norm(got - want);
      powers.visibility += std::norm(want);
      powers.flux += flux;
    }
  }

  double longest_path = reference_->longest_path(baseline);
  if (selection_.description.fields[scene.field].phasing == Phasing::unprojected) {
    longest_path += std::abs(uvw[2]);
  }
  const double phase = 2 * pi * longest_path * selection_.highest_frequency / speed_of_light;
  const double stored = predicted.data.index() == 0 ? 0x1p-24 : 0x1p-53;
  rounding_ = std::max(rounding_, stored + 4 * 0x1p-53 * phase);
}

std::optional<double> Verifier::conclude() const {
  if (!reference_) return {};
  const double allowed = accuracy_ + rounding_;
  Powers all;
  double worst_channel = 0;
  for (const std::vector<Powers>& band : powers_) {
    for (const Powers& channel : band) {
      all.error += channel.error;
      all.visibility += channel.visibility;
      all.flux += channel.flux;
      worst_channel = std::max(worst_channel, channel.relative_error());
    }
  }
  if (!(all.relative_error() <= allowed && worst_channel <= 3 * allowed)) {
    fail(ErrorKind::accuracy,
         "verification failed: the error is {:.2g}, and {:.2g} in the worst channel, where the "
         "accuracy is {:g}. No output was kept. This is a fault in skymodel or in the hardware; "
         "--method reference avoids the fast paths",
         all.relative_error(), worst_channel, accuracy_);
  }
  return all.relative_error();
}

}  // namespace skymodel::io
