#include "core/methods/spreading_kernel.hpp"

#include <algorithm>
#include <array>
#include <complex>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"
#include "core/methods/chebyshev.hpp"

namespace skymodel {
namespace {

/// I0(2 sqrt(x)), which needs no square root.
long double bessel_i0_of_root(long double x) {
  long double sum = 1;
  long double term = 1;
  for (int k = 1; term > 1e-19L * sum; ++k) sum += term *= x / (k * k);
  return sum;
}

/// Finds the weights that best give some waves, by least squares.
class WaveFit {
 public:
  WaveFit(const SpreadingKernel& kernel, double highest_f) : width_(kernel.width()) {
    for (int wave = 0; wave < waves; ++wave) {
      const double f = frequencies_[wave] = highest_f * std::cos(pi / 2 * (wave + 0.5) / waves);
      const double correction = kernel.correction(f);
      for (int tap = 0; tap < width_; ++tap) {
        responses_[tap][wave] = std::polar(correction, pi * f * (2 * tap - (width_ - 1)));
      }
    }
    // Cholesky's factor of the normal equations. The damping keeps changes small where the waves
    // hardly tell the taps apart.
    for (int row = 0; row < width_; ++row) {
      for (int column = 0; column <= row; ++column) {
        double sum = overlap(responses_[row], responses_[column]) * (row == column ? 1 + 1e-10 : 1);
        for (int k = 0; k < column; ++k) sum -= factor_[row][k] * factor_[column][k];
        factor_[row][column] = row == column ? std::sqrt(sum) : sum / factor_[column][column];
      }
    }
  }

  /// Improves the weights for a position t.
  void improve(double t, std::span<double> weights) const {
    Waves misses;
    for (int wave = 0; wave < waves; ++wave) {
      misses[wave] = std::polar(1.0, 2 * pi * frequencies_[wave] * t);
      for (int tap = 0; tap < width_; ++tap) misses[wave] -= weights[tap] * responses_[tap][wave];
    }
    std::array<double, SpreadingKernel::widest> change = {};
    for (int tap = 0; tap < width_; ++tap) {
      change[tap] = overlap(responses_[tap], misses);
      for (int k = 0; k < tap; ++k) change[tap] -= factor_[tap][k] * change[k];
      change[tap] /= factor_[tap][tap];
    }
    for (int tap = width_; tap-- > 0;) {
      for (int k = tap + 1; k < width_; ++k) change[tap] -= factor_[k][tap] * change[k];
      weights[tap] += change[tap] /= factor_[tap][tap];
    }
  }

 private:
  static constexpr int waves = 24;
  using Waves = std::array<std::complex<double>, waves>;

  static double overlap(const Waves& a, const Waves& b) {
    double sum = 0;
    for (int wave = 0; wave < waves; ++wave) {
      sum += a[wave].real() * b[wave].real() + a[wave].imag() * b[wave].imag();
    }
    return sum;
  }

  int width_;
  std::array<double, waves> frequencies_ = {};
  std::array<Waves, SpreadingKernel::widest> responses_ = {};
  std::array<std::array<double, SpreadingKernel::widest>, SpreadingKernel::widest> factor_ = {};
};

}  // namespace

std::optional<SpreadingKernel> SpreadingKernel::design(double oversampling, double tolerance,
                                                       int terms, bool odd_width) {
  // No narrower one can do: the error falls by this much, and no more, for each further point.
  const double decay = pi * std::sqrt(1 - 1 / oversampling);
  const int least = std::max(2, static_cast<int>(std::min(-std::log(tolerance) / decay, 99.0)));
  for (int width = least | (odd_width ? 1 : 0); width <= widest; width += odd_width ? 2 : 1) {
    SpreadingKernel kernel(oversampling, width, terms);
    // The margin is for what lies between the samples.
    if (1.2 * kernel.worst_error(0.5 / oversampling) <= tolerance) return kernel;
  }
  return {};
}

SpreadingKernel::SpreadingKernel(double oversampling, int width, int terms)
    : width_(width),
      terms_(terms),
      beta_(pi *
            std::sqrt(std::pow(width * (1 - 0.5 / oversampling), 2) - (width > 3 ? 1.6 : 0.8))) {
  // The correction is that of a Kaiser-Bessel kernel. Fitting the weights to it quarters the error.
  const Chebyshev chebyshev(terms);
  const WaveFit fit(*this, 0.5 / oversampling);
  const long double scale = beta_ / (width * std::sinh(1.0L * beta_));
  std::vector<std::vector<double>> values(width);
  std::vector<double> weights(width);
  for (const long double twice_t : chebyshev.points()) {
    for (int tap = 0; tap < width; ++tap) {
      const long double z = (2 * tap - (width - 1) - twice_t) / width;
      weights[tap] =
          static_cast<double>(scale * bessel_i0_of_root((1 - z * z) * beta_ * beta_ / 4));
    }
    if (width > 3) fit.improve(static_cast<double>(twice_t / 2), weights);
    for (int tap = 0; tap < width; ++tap) values[tap].push_back(weights[tap]);
  }
  for (const std::vector<double>& of_tap : values) {
    int power = 0;
    for (const double each : chebyshev.powers(of_tap)) {
      coefficients_.push_back(std::ldexp(each, power++));
    }
  }
}

double SpreadingKernel::weight(int tap, double t) const {
  const std::size_t terms = terms_;
  return polynomial_value(std::span(coefficients_).subspan(tap * terms, terms), t);
}

double SpreadingKernel::correction(double f) const {
  const double omega = pi * width_ * f;
  const double root = std::sqrt(beta_ * beta_ - omega * omega);
  // sinh(beta) / sinh(root), without the rounding of two large exponents.
  return root / beta_ * std::exp(omega * omega / (beta_ + root)) * std::expm1(-2 * beta_) /
         std::expm1(-2 * root);
}

double SpreadingKernel::worst_error(double highest_f) const {
  constexpr int steps = 12;
  double worst = 0;
  std::vector<double> weights(width_);
  for (int place = 0; place <= steps; ++place) {
    const double t = 0.5 * place / steps;  // The other half mirrors this one.
    for (int tap = 0; tap < width_; ++tap) weights[tap] = weight(tap, t);
    for (int wave = 0; wave <= 2 * steps; ++wave) {
      // The error ripples fastest at the edge of the passband.
      const double f = highest_f * std::cos(pi / 2 * wave / (2 * steps));
      const std::complex<double> turn = std::polar(1.0, 2 * pi * f);
      std::complex<double> sum = 0;
      for (int tap = width_; tap-- > 0;) sum = sum * turn + weights[tap];
      const std::complex<double> exact = std::polar(1.0, pi * f * (2 * t + width_ - 1));
      worst = std::max(worst, std::norm(correction(f) * sum - exact));
    }
  }
  return std::sqrt(worst);
}

}  // namespace skymodel
