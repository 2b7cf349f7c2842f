#pragma once

#include <cstddef>
#include <span>

namespace skymodel {

constexpr std::size_t divide_up(std::size_t total, std::size_t part) {
  return (total + part - 1) / part;
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return divide_up(value, step) * step;
}

/// The coefficients start with that of t^0.
inline double polynomial_value(std::span<const double> powers, double t) {
  double value = 0;
  for (std::size_t power = powers.size(); power-- > 0;) value = value * t + powers[power];
  return value;
}

}  // namespace skymodel
