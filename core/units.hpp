#pragma once

namespace skymodel {

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double speed_of_light = 299792458.0;

// Multiply by these to get radians.
inline constexpr double degree = pi / 180;
inline constexpr double hour = 15 * degree;
inline constexpr double arcminute = degree / 60;
inline constexpr double arcsecond = degree / 3600;
inline constexpr double milliarcsecond = arcsecond / 1000;

}  // namespace skymodel
