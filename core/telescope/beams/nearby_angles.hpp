#pragma once

#include <span>
#include <vector>

#include "skymodel/jones.hpp"

namespace skymodel {

/// The mounts of a compact array are at nearly one angle. So a beam is evaluated at a few angles,
/// and each antenna's is interpolated between those.
class NearbyAngles {
 public:
  /// In radians, for each antenna.
  explicit NearbyAngles(std::span<const double> angles);

  /// Where to evaluate the beam. Empty if the antennas are too few, or their angles too far apart.
  const std::vector<double>& samples() const { return samples_; }

  /// Fills `table` from the beam at the samples. Returns the directions where that may be out by
  /// more than `tolerance`, as it is where a pattern has a corner between two samples.
  std::vector<std::size_t> interpolate(const JonesTerm::Table& at_samples, double tolerance,
                                       const JonesTerm::Table& table) const;

 private:
  std::vector<double> samples_;
  std::vector<double> places_;  ///< Of each antenna, from -1 at the first sample to 1 at the last.
};

}  // namespace skymodel
