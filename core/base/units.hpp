#pragma once

#include <cmath>
#include <numbers>

namespace skymodel {

inline constexpr double pi = std::numbers::pi;
inline constexpr double speed_of_light = 299792458.0;
inline constexpr double earth_radians_per_second = 2 * pi / 86164.0905;

// Multiply by these to get radians.
inline constexpr double degree = pi / 180;
inline constexpr double hour = 15 * degree;
inline constexpr double arcminute = degree / 60;
inline constexpr double arcsecond = degree / 3600;
inline constexpr double milliarcsecond = arcsecond / 1000;

/// From 0 to 2 pi.
inline double within_one_turn(double angle) {
  return angle - 2 * pi * std::floor(angle / (2 * pi));
}

}  // namespace skymodel
