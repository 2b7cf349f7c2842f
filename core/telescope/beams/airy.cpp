#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/units.hpp"
#include "core/telescope/beams/round_beam.hpp"

namespace skymodel {
namespace {

/// 2 J1(x) / x
double exact_airy(double x) {
  return x < 1e-8 ? 1 : 2 * j1(x) / x;
}

/// The same, twenty times faster, from cubics that have its value and slope at both ends.
class AiryTable {
 public:
  static constexpr double error = 1e-8;

  AiryTable() {
    double value = 1;
    double slope = 0;
    for (std::size_t index = 0; index < cubics_.size(); ++index) {
      const double x = static_cast<double>(index + 1) / steps;
      const double next_value = exact_airy(x);
      const double next_slope = 2 * (j0(x) - next_value) / x / steps;
      const double rise = next_value - value;
      cubics_[index] = {value, slope, 3 * rise - 2 * slope - next_slope,
                        slope + next_slope - 2 * rise};
      value = next_value;
      slope = next_slope;
    }
  }

  double operator()(double x) const {
    if (!(x < end)) return exact_airy(x);
    const int index = static_cast<int>(x * steps);
    const double t = x * steps - index;
    const auto& [a, b, c, d] = cubics_[index];
    return a + t * (b + t * (c + t * d));
  }

 private:
  static constexpr std::size_t steps = 16;  ///< In a unit of x.
  static constexpr std::size_t end = 128;

  std::array<std::array<double, 4>, steps* end> cubics_ = {};
};

class AiryPattern : public RoundPattern {
 public:
  AiryPattern(double diameter, double blockage)
      : diameter_(diameter), blocked_(blockage / diameter) {}

  void evaluate(std::span<const OffAxis> directions, double frequency, double tolerance,
                std::span<double> voltages) const override {
    const double scale = pi * diameter_ * frequency / speed_of_light;
    const double area = blocked_ * blocked_;
    const auto fill = [&](const auto& airy) {
      std::ranges::transform(directions, voltages.begin(), [&](const OffAxis& it) {
        if (it.angle > pi / 2) return 0.0;  // The formula would mirror the front of the dish.
        const double x = scale * it.sine;
        return area > 0 ? (airy(x) - area * airy(blocked_ * x)) / (1 - area) : airy(x);
      });
    };
    if (tolerance * (1 - area) < AiryTable::error) return fill(exact_airy);
    static const AiryTable table;
    fill(table);
  }

 private:
  double diameter_;
  double blocked_;  ///< As a share of the diameter.
};

}  // namespace

std::shared_ptr<const RoundPattern> airy_pattern(double diameter, double blockage) {
  return std::make_shared<AiryPattern>(diameter, blockage);
}

}  // namespace skymodel
