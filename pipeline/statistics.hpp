#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <optional>

#include "core/methods/engine.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// Weighted sums over data d and model m, from which every figure in the summary follows.
struct Statistics {
  Statistics& operator+=(const Statistics& other) {
    weight += other.weight;
    data += other.data;
    model += other.model;
    real_overlap += other.real_overlap;
    imag_overlap += other.imag_overlap;
    residual += other.residual;
    samples += other.samples;
    unknowns += other.unknowns;
    zero_models += other.zero_models;
    return *this;
  }

  /// |d + m|^2
  double sum() const { return std::max(0.0, data + model + 2 * (real_overlap + imag_overlap)); }

  /// |d - conj(m)|^2
  double mirrored_residual() const { return residual + 4 * imag_overlap; }

  std::optional<double> rms(double power) const {
    return weight > 0 ? std::optional(std::sqrt(power / weight)) : std::nullopt;
  }

  std::optional<double> model_scale() const {
    return model > 0 ? std::optional((real_overlap + imag_overlap) / model) : std::nullopt;
  }

  /// |d - sm|^2, where s is the model's scale.
  double scaled_residual() const {
    return std::max(0.0, data - model * std::pow(model_scale().value_or(0), 2));
  }

  double weight = 0;
  double data = 0;   ///< |d|^2
  double model = 0;  ///< |m|^2
  double real_overlap = 0;
  double imag_overlap = 0;
  /// |d - m|^2. It has a sum of its own, since a good fit would cancel in the others.
  double residual = 0;
  double samples = 0;      ///< Complex ones, without their weights.
  double unknowns = 0;     ///< Complex ones, that `peel` has fitted.
  double zero_models = 0;  ///< The unflagged samples, of any kind, that `divide` could not divide.
};

void summarise_fit(const Statistics& fit, Operation operation, Summary& summary);

/// The most samples that measure() takes at once.
inline constexpr std::size_t most_measured = 1024;

/// A sample counts if it is finite, unflagged, positive in weight and 1 in `counted`.
struct Weighting {
  const std::uint8_t* flags;
  const float* weights;
  const std::uint8_t* counted;
  std::size_t count;
};

Statistics measure(const std::complex<float>* data, const std::complex<float>* model,
                   Weighting weighting);
Statistics measure(const std::complex<double>* data, const std::complex<double>* model,
                   Weighting weighting);

}  // namespace skymodel::io
