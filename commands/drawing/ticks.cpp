#include "commands/drawing/ticks.hpp"

#include <cmath>

#include "core/base/units.hpp"

namespace skymodel::commands {

std::vector<double> round_ticks(double low, double high) {
  const double least_step = (high - low) / 7.5;
  if (!(least_step > 1e-12 * std::abs(high))) return {low};
  const double decade = std::pow(10, std::floor(std::log10(least_step)));
  const double ratio = least_step / decade;
  const double step = decade * (ratio > 5 ? 10 : ratio > 2 ? 5 : 2);
  std::vector<double> ticks;
  for (auto count = std::llround(std::ceil(low / step)); static_cast<double>(count) * step <= high;
       ++count) {
    ticks.push_back(static_cast<double>(count) * step);
  }
  return ticks;
}

Unit unit_for_angle(double radians) {
  if (radians >= degree) return {"deg", degree};
  if (radians >= 2 * arcminute) return {"arcmin", arcminute};
  return radians >= arcsecond / 2 ? Unit{"arcsec", arcsecond} : Unit{"mas", milliarcsecond};
}

Unit unit_for_wavelengths(double wavelengths) {
  if (wavelengths > 2e9) return {"Gλ", 1e9};
  if (wavelengths > 2e6) return {"Mλ", 1e6};
  return wavelengths > 2e3 ? Unit{"kλ", 1e3} : Unit{"λ", 1};
}

}  // namespace skymodel::commands
