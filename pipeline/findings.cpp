#include "pipeline/findings.hpp"

#include <set>

#include <fmt/ranges.h>

#include "core/base/fail.hpp"

namespace skymodel::io {

void Verification::Powers::operator+=(const Powers& more) {
  error += more.error;
  visibility += more.visibility;
  flux += more.flux;
}

double Verification::Powers::relative_error() const {
  return error == 0 ? 0 : std::sqrt(error / std::max(visibility, flux));
}

std::optional<double> Verification::checked_error(double accuracy) const {
  if (samples == 0) return {};
  const double allowed = accuracy + rounding;
  Powers all;
  double worst_channel = 0;
  for (const std::vector<Powers>& setup : powers) {
    for (const Powers& channel : setup) {
      all += channel;
      worst_channel = std::max(worst_channel, channel.relative_error());
    }
  }
  if (!(all.relative_error() <= allowed && worst_channel <= 3 * allowed)) {
    fail(ErrorKind::accuracy,
         "verification failed: the error is {:.2g}, and {:.2g} in the worst channel, where the "
         "accuracy is {:g}. No output was kept. This is a fault in skymodel or in the hardware; "
         "--method reference avoids the fast paths",
         all.relative_error(), worst_channel, accuracy);
  }
  return all.relative_error();
}

void HorizonRecord::add(const HorizonRecord& other) {
  has_set.resize(std::max(has_set.size(), other.has_set.size()));
  std::ranges::transform(other.has_set, has_set, has_set.begin(), std::bit_or());
  ever_seen |= other.ever_seen;
}

void Findings::merge(const Findings& other) {
  devices.insert(devices.end(), other.devices.begin(), other.devices.end());
  seconds_compute = std::max(seconds_compute, other.seconds_compute);
  // Their speeds add up.
  if (seconds_estimated > 0)
    seconds_estimated = 1 / (1 / seconds_estimated + 1 / other.seconds_estimated);
  statistics += other.statistics;
  flagged_gains.replaced += other.flagged_gains.replaced;
  flagged_gains.absent += other.flagged_gains.absent;

  horizon.add(other.horizon);

  for (std::size_t setup = 0; setup < verification.powers.size(); ++setup) {
    for (std::size_t channel = 0; channel < verification.powers[setup].size(); ++channel) {
      verification.powers[setup][channel] += other.verification.powers[setup][channel];
    }
  }
  verification.samples += other.verification.samples;
  verification.rounding = std::max(verification.rounding, other.verification.rounding);
}

std::string joined_devices(const std::vector<std::string>& devices) {
  std::set names(devices.begin(), devices.end());
  names.erase("");  // A file that was skipped has none.
  return fmt::to_string(fmt::join(names, " + "));
}

}  // namespace skymodel::io
