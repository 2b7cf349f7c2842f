#include "pipeline/statistics.hpp"

#include <array>

#include "core/base/each_isa.hpp"

// With few components these sums would cost more than the prediction, so they are written as two
// loops that the compiler can vectorise.

namespace skymodel::io {
namespace {

template <typename Real>
[[gnu::always_inline]] inline Statistics measure_run(const Real* samples, const Real* models,
                                                     const float* weights, std::size_t count) {
  double weight = 0;
  double data = 0;
  double model = 0;
  double real_overlap = 0;
  double imag_overlap = 0;
  double residual = 0;
  double counted = 0;
#pragma omp simd reduction(+ : weight, data, model, real_overlap, imag_overlap, residual, counted)
  for (std::size_t index = 0; index < count; ++index) {
    const Real real = samples[2 * index];
    const Real imag = samples[2 * index + 1];
    const float given = weights[index];
    const bool finite = real * 0 + imag * 0 + given * 0 == 0;
    const double w = finite ? given : 0;
    const double d_real = finite ? real : 0;
    const double d_imag = finite ? imag : 0;
    const double m_real = models[2 * index];
    const double m_imag = models[2 * index + 1];
    weight += w;
    counted += w > 0 ? 1.0 : 0.0;
    data += w * d_real * d_real + w * d_imag * d_imag;
    model += w * (m_real * m_real + m_imag * m_imag);
    real_overlap += w * d_real * m_real;
    imag_overlap += w * d_imag * m_imag;
    residual +=
        w * (d_real - m_real) * (d_real - m_real) + w * (d_imag - m_imag) * (d_imag - m_imag);
  }
  return {weight, data, model, real_overlap, imag_overlap, residual, counted};
}

template <typename Real>
[[gnu::always_inline]] inline Statistics measure_all(const std::complex<Real>* data,
                                                     const std::complex<Real>* model,
                                                     Weighting weighting) {
  std::array<float, most_measured> weights;
  for (std::size_t index = 0; index < weighting.count; ++index) {
    const float given = weighting.weights[index];
    const int counts = weighting.counted[index] & (weighting.flags[index] == 0);
    weights[index] = (given > 0 ? given : 0) * static_cast<float>(counts);
  }
  return measure_run(reinterpret_cast<const Real*>(data), reinterpret_cast<const Real*>(model),
                     weights.data(), weighting.count);
}

}  // namespace

void summarise_fit(const Statistics& fit, Operation operation, Summary& summary) {
  summary.rms_before = fit.rms(fit.data);
  summary.rms_after = fit.rms(operation == Operation::predict    ? fit.model
                              : operation == Operation::subtract ? fit.residual
                                                                 : fit.sum());
  // The ratios have the weights w |m|^2.
  if (operation == Operation::divide)
    summary.rms_after =
        fit.model > 0 ? std::optional(std::sqrt(fit.data / fit.model)) : std::nullopt;
  summary.model_scale = fit.model_scale();
  if (operation != Operation::add && fit.samples > fit.unknowns)
    summary.chi_squared = fit.residual / (2 * (fit.samples - fit.unknowns));
}

SKYMODEL_FOR_EACH_ISA Statistics measure(const std::complex<float>* data,
                                         const std::complex<float>* model, Weighting weighting) {
  return measure_all(data, model, weighting);
}

SKYMODEL_FOR_EACH_ISA Statistics measure(const std::complex<double>* data,
                                         const std::complex<double>* model, Weighting weighting) {
  return measure_all(data, model, weighting);
}

}  // namespace skymodel::io
