#pragma once

#include <string>
#include <vector>

namespace skymodel::commands {

/// Three to eight round numbers from `low` to `high`, evenly spaced.
std::vector<double> round_ticks(double low, double high);

struct Unit {
  std::string name;
  double size;
};

/// The one in which people would give an angle of about so many radians.
Unit unit_for_angle(double radians);
/// The same for a baseline.
Unit unit_for_wavelengths(double wavelengths);

}  // namespace skymodel::commands
