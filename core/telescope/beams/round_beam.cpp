#include "core/telescope/beams/round_beam.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace skymodel {
namespace {

class GaussianPattern : public RoundPattern {
 public:
  GaussianPattern(double fwhm, double frequency) : fwhm_(fwhm), frequency_(frequency) {}

  void evaluate(std::span<const OffAxis> directions, double frequency, double /*tolerance*/,
                std::span<double> voltages) const override {
    const double fwhm = frequency_ > 0 ? fwhm_ * frequency_ / frequency : fwhm_;
    const double scale = 2 * std::numbers::ln2 / (fwhm * fwhm);
    std::ranges::transform(directions, voltages.begin(), [&](const OffAxis& it) {
      const double exponent = scale * it.angle * it.angle;
      // The power of anything less would be a subnormal float, which is slow to sum.
      return exponent < 35 ? std::exp(-exponent) : 0;
    });
  }

 private:
  double fwhm_, frequency_;
};

class TopHatPattern : public RoundPattern {
 public:
  explicit TopHatPattern(std::function<double(double)> radius) : radius_(std::move(radius)) {}

  void evaluate(std::span<const OffAxis> directions, double frequency, double /*tolerance*/,
                std::span<double> voltages) const override {
    const double radius = radius_(frequency);
    std::ranges::transform(directions, voltages.begin(),
                           [&](const OffAxis& it) { return it.angle <= radius ? 1.0 : 0.0; });
  }

 private:
  std::function<double(double)> radius_;
};

class RoundBeam : public JonesTerm {
 public:
  RoundBeam(std::shared_ptr<const RoundPattern> pattern, const Pointing& pointing)
      : pattern_(std::move(pattern)), pointing_(pointing) {}

  Properties properties() const override {
    return {.scalar = true,
            .same_for_all_antennas = true,
            .constant_in_time = pointing_.is_steady(),
            .frequency_breaks = pattern_->frequency_breaks()};
  }

  void evaluate(const Request& request, const Table& table) const override {
    std::vector<RoundPattern::OffAxis> directions;
    directions.reserve(request.directions.size());
    for (const auto& [l, m, n] : pointing_.unturned_offsets(request.directions, request.time)) {
      const double sine = std::sqrt(l * l + m * m);
      directions.push_back({std::atan2(sine, n), sine});
    }
    std::vector<double> voltages(directions.size());
    for (std::size_t frequency = 0; frequency < request.frequencies.size(); ++frequency) {
      pattern_->evaluate(directions, request.frequencies[frequency], request.tolerance, voltages);
      for (std::size_t antenna = 0; antenna < request.antennas.size(); ++antenna)
        std::ranges::copy(voltages, &table(antenna, frequency, 0, 0));
    }
  }

 private:
  std::shared_ptr<const RoundPattern> pattern_;
  Pointing pointing_;
};

}  // namespace

std::shared_ptr<const RoundPattern> gaussian_pattern(double fwhm, double frequency) {
  return std::make_shared<GaussianPattern>(fwhm, frequency);
}

std::shared_ptr<const RoundPattern> top_hat_pattern(std::function<double(double)> radius) {
  return std::make_shared<TopHatPattern>(std::move(radius));
}

std::shared_ptr<const JonesTerm> round_beam(std::shared_ptr<const RoundPattern> pattern,
                                            const Pointing& pointing) {
  return std::make_shared<RoundBeam>(std::move(pattern), pointing);
}

}  // namespace skymodel
