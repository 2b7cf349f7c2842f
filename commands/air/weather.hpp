#pragma once

#include <cstdint>
#include <vector>

#include "core/base/units.hpp"
#include "core/methods/air.hpp"

namespace skymodel::commands {

/// The air that is asked for, in metres, seconds and radians.
struct Weather {
  air::Shape grid = {128, 128, 16};
  double cell = 100;
  /// Of the difference in the vapour's zenith path, between places `path_rms_baseline` apart.
  double path_rms = 1e-3;
  double wind_speed = 10;
  double wind_from = 270 * degree;  ///< From north through east.
  std::uint64_t seed = 0;
};

inline constexpr double path_rms_baseline = 1000;

/// n - 1 of the mean air, in the parts that go with its mass and with its vapour. The pressures
/// are in hPa.
inline constexpr double dry_refractivity = 77.6e-6 * 1013.25 / air::temperature;
inline constexpr double wet_refractivity = 3.73e-1 * 10 / (air::temperature * air::temperature);

/// Throws a usage Error that names the option.
void validate(const Weather& weather);

/// Air at rest, in a slab of the grid. It is the same however the grid is divided.
std::vector<float> starting_air(const Weather& weather, const air::Shape& slab, int first_row);

}  // namespace skymodel::commands
