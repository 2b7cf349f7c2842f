#include "core/methods/chebyshev.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/units.hpp"

namespace skymodel {

Chebyshev::Chebyshev(int points) {
  for (int point = 0; point < points; ++point) {
    const double angle = pi * (point + 0.5) / points;
    points_.push_back(std::cos(angle));
    barycentric_.push_back((point % 2 == 0 ? 1 : -1) * std::sin(angle));
    for (int order = 0; order < points; ++order) {
      transform_.push_back((order == 0 ? 1 : 2) * std::cos(order * angle) / points);
    }
  }
}

void Chebyshev::series(std::span<const double> values, std::span<double> coefficients) const {
  const std::size_t count = points_.size();
  std::ranges::fill(coefficients, 0);
  for (std::size_t point = 0; point < count; ++point) {
    for (std::size_t order = 0; order < count; ++order) {
      coefficients[order] += values[point] * transform_[point * count + order];
    }
  }
}

std::vector<double> Chebyshev::powers(std::span<const double> values) const {
  // Newton's divided differences, and then his nested form multiplied out.
  const std::size_t count = points_.size();
  std::vector<long double> terms(values.begin(), values.end());
  for (std::size_t order = 1; order < count; ++order) {
    for (std::size_t last = count - 1; last >= order; --last) {
      terms[last] =
          (terms[last] - terms[last - 1]) / (1.0L * points_[last] - points_[last - order]);
    }
  }
  for (std::size_t point = count - 1; point-- > 0;) {
    for (std::size_t power = point; power + 1 < count; ++power) {
      terms[power] -= points_[point] * terms[power + 1];
    }
  }
  return {terms.begin(), terms.end()};
}

std::vector<double> Chebyshev::curves(std::span<const double> xs) const {
  std::vector<double> values;
  for (const double own : points_) {
    for (const double x : xs) {
      double& value = values.emplace_back(1);
      for (const double other : points_) value *= other == own ? 1 : (x - other) / (own - other);
    }
  }
  return values;
}

void Chebyshev::cardinals(double x, std::span<double> values) const {
  double sum = 0;
  for (std::size_t point = 0; point < points_.size(); ++point) {
    const double distance = x - points_[point];
    sum += values[point] = barycentric_[point] / (distance == 0 ? 1e-100 : distance);
  }
  for (double& value : values) value /= sum;
}

int points_within(std::span<const double> sizes, double error) {
  // Interpolation errs by at most twice the terms that it has no room for.
  auto points = static_cast<int>(sizes.size());
  for (double tail = 0; points > 1 && 2 * (tail += sizes[points - 1]) <= error;) --points;
  return points;
}

}  // namespace skymodel
