#pragma once

#include <optional>
#include <vector>

namespace skymodel {

/// Nearly a Kaiser-Bessel kernel, as one polynomial for each grid point that it reaches. For a wave
/// of f turns a cell, and a position t from -1/2 to 1/2 of a cell,
///
///     exp(2 pi i f t) = correction(f) * sum over taps of weight(tap, t) exp(2 pi i f offset(tap))
///
/// where offset(tap) = tap - (width - 1) / 2. So t is measured from the nearest grid point if the
/// width is odd, and from the nearest midpoint if it is even.
class SpreadingKernel {
 public:
  static constexpr int widest = 17;

  /// The narrowest with polynomials of `terms` terms that is within `tolerance` at every t, for
  /// every |f| <= 1 / (2 oversampling). Empty if there is none.
  static std::optional<SpreadingKernel> design(double oversampling, double tolerance, int terms,
                                               bool odd_width);

  int width() const { return width_; }
  int terms() const { return terms_; }
  /// Of t^power in weight(tap, t).
  double coefficient(int tap, int power) const { return coefficients_[tap * terms_ + power]; }
  const std::vector<double>& coefficients() const { return coefficients_; }
  double weight(int tap, double t) const;
  double correction(double f) const;

 private:
  SpreadingKernel(double oversampling, int width, int terms);
  double worst_error(double highest_f) const;

  int width_;
  int terms_;
  double beta_;
  std::vector<double> coefficients_;
};

}  // namespace skymodel
