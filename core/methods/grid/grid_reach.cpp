#include "core/methods/grid/grid_reach.hpp"

#include "core/base/units.hpp"

namespace skymodel {

Averaging::Averaging(double tolerance) {
  places[0][0] = 0;
  weights[0][0] = 1;
  if (tolerance == 0) return;
  for (int points = 1; points <= most_points; ++points) {
    // The rule's remainder, for exp(i a x) from -1 to 1, is at most a^(2 points) times this.
    const double remainder = std::pow(4, points) * std::pow(std::tgamma(points + 1), 4) /
                             (2 * points + 1) / std::pow(std::tgamma(2 * points + 1), 3);
    most_turns[points - 1] = std::pow(tolerance / remainder, 0.5 / points) / pi;
    const auto slope = [&](double x) {
      return points * (std::legendre(points - 1, x) - x * std::legendre(points, x)) / (1 - x * x);
    };
    for (int point = 0; points > 1 && point < points; ++point) {
      double x = std::cos(pi * (point + 0.75) / (points + 0.5));
      for (int step = 0; step < 5; ++step) x -= std::legendre(points, x) / slope(x);
      places[points - 1][point] = x / 2;
      weights[points - 1][point] = 1 / ((1 - x * x) * std::pow(slope(x), 2));
    }
  }
}

}  // namespace skymodel
