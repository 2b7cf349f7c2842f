#pragma once

#include <span>
#include <vector>

namespace skymodel {

/// Polynomial interpolation at Chebyshev points, from -1 to 1.
class Chebyshev {
 public:
  explicit Chebyshev(int points);

  const std::vector<double>& points() const { return points_; }

  /// The coefficients of T0, T1, ... in the polynomial through `values`.
  void series(std::span<const double> values, std::span<double> coefficients) const;

  /// The coefficients of 1, x, x^2, ... in the same.
  std::vector<double> powers(std::span<const double> values) const;

  /// The polynomial that is 1 at one point and 0 at the others, as [point][x].
  std::vector<double> curves(std::span<const double> xs) const;
  /// The same at one x, in much less time.
  void cardinals(double x, std::span<double> values) const;

 private:
  std::vector<double> points_;
  std::vector<double> barycentric_;
  std::vector<double> transform_;  ///< [point][order]
};

/// The fewest points that interpolate within `error`, given the sizes of a Chebyshev series' terms.
int points_within(std::span<const double> sizes, double error);

}  // namespace skymodel
