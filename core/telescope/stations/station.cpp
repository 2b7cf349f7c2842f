#include "core/telescope/stations/station.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/units.hpp"
#include "core/base/vector3.hpp"
#include "core/telescope/beams/pointing.hpp"

namespace skymodel {
namespace {

/// One of each pair of opposite elements. Empty if some element has no opposite.
std::vector<Radiator<double>> one_of_each_pair(std::vector<Radiator<double>> rest) {
  std::vector<Radiator<double>> half;
  while (!rest.empty()) {
    const auto [x, y, z, delay] = half.emplace_back(rest.back());
    rest.pop_back();
    const auto opposite = std::ranges::find(rest, Radiator<double>{-x, -y, -z, -delay});
    if (opposite == rest.end()) return {};
    rest.erase(opposite);
  }
  return half;
}

}  // namespace

ElementArray::ElementArray(std::vector<Radiator<double>> elements, double weight)
    : elements_(std::move(elements)), weight_(weight), summed_(one_of_each_pair(elements_)) {
  if (summed_.empty()) summed_ = elements_;
  for (const auto& [x, y, z, delay] : summed_) {
    rounded_.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z),
                        static_cast<float>(delay)});
    radius_ = std::max(radius_, std::hypot(x, y, z));
    longest_delay_ = std::max(longest_delay_, std::abs(delay));
  }
}

ArrayView ElementArray::view() const {
  return {.elements = summed_.data(),
          .rounded = rounded_.data(),
          .count = summed_.size(),
          .paired = summed_.size() < elements_.size(),
          .weight = weight_,
          .radius = radius_,
          .longest_delay = longest_delay_};
}

HamakerPolynomials HamakerFit::at(double frequency) const {
  const double x = (frequency - centre) / range;
  HamakerPolynomials polynomials = {};
  for (std::size_t harmonic = 0; harmonic < 2; ++harmonic) {
    for (std::size_t power = 0; power < zenith_angle_powers; ++power) {
      const std::size_t first = (harmonic * zenith_angle_powers + power) * frequency_powers;
      for (std::size_t axis = 0; axis < 2; ++axis) {
        std::complex<double> value = 0;
        for (std::size_t term = frequency_powers; term-- > 0;) {
          value = value * x + coefficients[2 * (first + term) + axis];
        }
        polynomials.terms[harmonic][axis][0][power] = value.real();
        polynomials.terms[harmonic][axis][1][power] = value.imag();
      }
    }
  }
  return polynomials;
}

AntennaField mwa_tile(const Vector3& position, const std::array<int, 16>& delays) {
  constexpr double spacing = 1.1;
  constexpr double metres_per_step = 435e-12 * speed_of_light;
  const auto [east, north, up] = ground_at(position);

  std::vector<Radiator<double>> dipoles;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) {
      const int steps = delays.at(4 * row + column);
      if (steps == dead_mwa_dipole) continue;
      const auto [x, y, z] =
          plus(plus({}, (column - 1.5) * spacing, east), (1.5 - row) * spacing, north);
      dipoles.push_back({x, y, z, steps * metres_per_step});
    }
  }
  return {.axes = {east, north, up}, .array = ElementArray(std::move(dipoles), 1.0 / 16)};
}

}  // namespace skymodel
