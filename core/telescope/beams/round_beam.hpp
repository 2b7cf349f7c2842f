#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/telescope/beams/pointing.hpp"

namespace skymodel {

/// A voltage that depends only on frequency and the angle off axis.
class RoundPattern {
 public:
  struct OffAxis {
    double angle, sine;
  };

  virtual ~RoundPattern() = default;

  virtual void evaluate(std::span<const OffAxis> directions, double frequency, double tolerance,
                        std::span<double> voltages) const = 0;
  virtual std::vector<double> frequency_breaks() const { return {}; }
};

/// The FWHM is of the power. It is constant if `frequency` is zero, and otherwise goes as the
/// wavelength.
std::shared_ptr<const RoundPattern> gaussian_pattern(double fwhm, double frequency);

/// Of an evenly lit disk, less one in its centre. Both are diameters in metres.
std::shared_ptr<const RoundPattern> airy_pattern(double diameter, double blockage);

/// 1 out to an angle that depends on frequency, and 0 beyond.
std::shared_ptr<const RoundPattern> top_hat_pattern(std::function<double(double)> radius);

std::shared_ptr<const JonesTerm> round_beam(std::shared_ptr<const RoundPattern> pattern,
                                            const Pointing& pointing);

}  // namespace skymodel
