#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/units.hpp"
#include "core/telescope/beams/polynomial_tables.hpp"
#include "core/telescope/beams/published.hpp"

namespace skymodel {
namespace {

double value_at(const PublishedPolynomial& it, double x) {
  const double s = x * x;
  return 1 + s * (it.a * 1e-3 + s * (it.b * 1e-7 + s * (it.c * 1e-10 + s * it.d * 1e-13)));
}

/// The X of a power's first zero or minimum, beyond which it means nothing.
double end_of(const PublishedPolynomial& it) {
  const auto is_falling = [&](double x) {
    const double s = x * x;
    return value_at(it, x) > 0 &&
           it.a * 1e-3 + s * (it.b * 2e-7 + s * (it.c * 3e-10 + s * it.d * 4e-13)) < 0;
  };
  double x = 0;
  for (int halving = 0; halving < 40; ++halving) {
    const double step = std::ldexp(0.5, -halving);
    while (is_falling(x + step)) x += step;
  }
  return x;
}

/// Each frequency takes the nearest polynomial of its band.
class PolynomialPattern : public RoundPattern {
 public:
  /// With an `inverse_end`, the polynomials are of 1 / power, and hold out to that X.
  PolynomialPattern(std::span<const PublishedPolynomial> polynomials,
                    const std::vector<ReceiverBand>& bands, double inverse_end)
      : polynomials_(polynomials), inverse_(inverse_end > 0) {
    for (std::size_t index = 0; index < polynomials.size(); ++index) {
      ends_.push_back(inverse_ ? inverse_end : end_of(polynomials[index]));
      if (index == 0) continue;
      const double below = 1e6 * polynomials[index - 1].megahertz;
      const double above = 1e6 * polynomials[index].megahertz;
      const auto band = std::ranges::find_if(bands, [&](auto& it) { return it.holds(below); });
      const double last = band->holds(above) ? (below + above) / 2 : band->high;
      breaks_.push_back(std::nextafter(last, above));
    }
  }

  void evaluate(std::span<const OffAxis> directions, double frequency, double /*tolerance*/,
                std::span<double> voltages) const override {
    const PublishedPolynomial& polynomial = polynomials_[index_at(frequency)];
    const double end = reach(frequency);
    const double scale = frequency / 1e9 / arcminute;
    std::ranges::transform(directions, voltages.begin(), [&](const OffAxis& it) {
      if (it.angle > end) return 0.0;
      const double root = std::sqrt(std::max(value_at(polynomial, scale * it.angle), 0.0));
      return inverse_ ? 1 / root : root;
    });
  }

  std::vector<double> frequency_breaks() const override { return breaks_; }

  double reach(double frequency) const {
    return ends_[index_at(frequency)] * arcminute * 1e9 / frequency;
  }

 private:
  std::size_t index_at(double frequency) const {
    return std::ranges::upper_bound(breaks_, frequency) - breaks_.begin();
  }

  std::span<const PublishedPolynomial> polynomials_;
  bool inverse_;
  std::vector<double> ends_, breaks_;
};

RoundFit polynomial_fit(std::span<const PublishedPolynomial> polynomials,
                        std::vector<ReceiverBand> bands, double inverse_end = 0) {
  const auto pattern = std::make_shared<const PolynomialPattern>(polynomials, bands, inverse_end);
  return {pattern, std::bind_front(&PolynomialPattern::reach, pattern), std::move(bands)};
}

/// The voltage is cos^3(65 f sin t) with f in GHz, out to its first null.
class WsrtPattern : public RoundPattern {
 public:
  static double reach(double frequency) {
    return std::asin(std::min(pi / 2 / (per_hertz * frequency), 1.0));
  }

  void evaluate(std::span<const OffAxis> directions, double frequency, double /*tolerance*/,
                std::span<double> voltages) const override {
    const double end = reach(frequency);
    std::ranges::transform(directions, voltages.begin(), [&](const OffAxis& it) {
      const double cosine = it.angle > end ? 0 : std::cos(per_hertz * frequency * it.sine);
      return cosine * cosine * cosine;
    });
  }

 private:
  static constexpr double per_hertz = 65e-9;
};

}  // namespace

// The bands are a little wider than the receivers' nominal ones, as real windows are.

RoundFit evla_fit() {
  return polynomial_fit(evla_polynomials, {{0.19e9, 0.51e9},
                                           {0.9e9, 2.003e9},
                                           {2.003e9, 4e9},
                                           {4e9, 8e9},
                                           {8e9, 12e9},
                                           {12e9, 18e9},
                                           {18e9, 26.5e9},
                                           {26.5e9, 40e9},
                                           {40e9, 51e9}});
}

RoundFit vla_fit() {
  return polynomial_fit(vla_polynomials, {{50e6, 90e6},
                                          {0.19e9, 0.51e9},
                                          {0.9e9, 2.1e9},
                                          {4e9, 7e9},
                                          {7e9, 12e9},
                                          {12e9, 18e9},
                                          {18e9, 26.5e9},
                                          {38e9, 51e9}});
}

RoundFit gmrt_fit() {
  return polynomial_fit(gmrt_polynomials,
                        {{100e6, 250e6}, {250e6, 525e6}, {525e6, 975e6}, {975e6, 1550e6}});
}

RoundFit atca_fit() {
  return polynomial_fit(atca_polynomials,
                        {{1e9, 3.2e9}, {3.9e9, 12e9}, {15e9, 50e9}, {80e9, 120e9}}, 53);
}

RoundFit wsrt_fit() {
  return {std::make_shared<WsrtPattern>(), WsrtPattern::reach, {{0.1e9, 9e9}}};
}

}  // namespace skymodel
