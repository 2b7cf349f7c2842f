#pragma once

#include <memory>
#include <vector>

#include "core/telescope/beams/sampled_planes.hpp"

// Patterns from files. The frequencies are those of the planes, and ascend.

namespace skymodel {

/// Sample i of `count` is at first + i step.
struct SampleAxis {
  bool operator==(const SampleAxis&) const = default;
  double last() const { return first + static_cast<double>(count - 1) * step; }

  double first = 0;
  double step = 0;
  std::size_t count = 0;
};

/// For a dish, over direction cosines. Beyond the frequencies, the nearest plane is scaled with the
/// wavelength.
std::shared_ptr<const Pattern> cube_pattern(const std::vector<Jones>& samples, const SampleAxis& x,
                                            const SampleAxis& y, std::vector<double> frequencies,
                                            SampledPlanes::Rule rule);

/// For the ground. The azimuths are from east through north, and go round once without the last
/// repeating the first. It is zero beyond the last zenith angle. If the samples are `powers` on the
/// diagonal, the pattern is their square roots.
std::shared_ptr<const Pattern> polar_pattern(const std::vector<Jones>& samples,
                                             const SampleAxis& azimuth,
                                             const SampleAxis& zenith_angle,
                                             std::vector<double> frequencies,
                                             SampledPlanes::Rule rule, bool powers);

}  // namespace skymodel
