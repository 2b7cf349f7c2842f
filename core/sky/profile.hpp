#pragma once

#include <cmath>

#include "core/base/host_device.hpp"
#include "core/base/units.hpp"
#include "skymodel/sky_model.hpp"

namespace skymodel {

/// The C library has no sincospi, and a GPU's sin and cos use slow local memory.
SKYMODEL_HOST_DEVICE inline void sin_cos_of_turns(double turns, double& sine, double& cosine) {
#ifdef __CUDA_ARCH__
  sincospi(2 * turns, &sine, &cosine);
#else
  const double angle = 2 * pi * (turns - std::rint(turns));
  sine = std::sin(angle);
  cosine = std::cos(angle);
#endif
}

/// The shapes whose visibility is round_profile().
constexpr bool is_round(ShapeKind kind) {
  return kind == ShapeKind::ring || kind == ShapeKind::disk || kind == ShapeKind::sphere;
}

constexpr bool needs_direct_sum(ShapeKind kind) {
  return kind != ShapeKind::point && kind != ShapeKind::gaussian;
}

/// The visibility of a ring, disk or sphere of unit flux, to 2e-12. `x` is pi times its full width
/// times the baseline in wavelengths.
///
/// Each is J(x) / x^order, scaled to start at 1, for the Bessel function of order 0, 1 or 3/2.
SKYMODEL_HOST_DEVICE inline double round_profile(ShapeKind kind, double x) {
  const double order = kind == ShapeKind::ring ? 0 : kind == ShapeKind::disk ? 1 : 1.5;
  // Here the power series loses to cancellation what the asymptotic one lacks.
  constexpr double crossover = 12.5;
  if (x < crossover) {
    double sum = 1;
#ifdef __CUDA_ARCH__
#pragma unroll 1  // Unrolled, its coefficients would fill a GPU's registers.
#endif
    for (int k = 32; k > 0; --k) sum = 1 - sum * x * x / (4 * k * (k + order));
    return sum;
  }

  // Hankel's series, as the complex amplitude of a wave.
  double real = 1;
  double imag = 0;
  for (int k = 24; k > 0; --k) {
    const double ratio = (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
    const double next_real = 1 - imag * ratio;
    imag = real * ratio;
    real = next_real;
  }
  double sine = 0;
  double cosine = 0;
  sin_cos_of_turns(x / (2 * pi) - (2 * order + 1) / 8, sine, cosine);
  const double wave = real * cosine - imag * sine;
  if (kind == ShapeKind::sphere) return 3 * wave / (x * x);
  return std::sqrt(2 / (pi * x)) * (kind == ShapeKind::disk ? 2 * wave / x : wave);
}

/// The sum of c[n1][n2] h_n1(along) h_n2(across), where h_n(t) is the monic Hermite polynomial
/// times exp(-t^2 / 2). The table has the numbers of rows and of columns, and then each row: its
/// length, and its c from n2 = 0. It keeps no array, since a GPU's would be in slow local memory.
SKYMODEL_HOST_DEVICE inline double shapelet_profile(const double* table, double along,
                                                    double across) {
  const auto rows = static_cast<int>(table[0]);
  table += 2;
  const double first_inner = std::exp(-across * across / 2);
  double outer = std::exp(-along * along / 2);
  double outer_before = 0;
  double sum = 0;
  for (int n1 = 0; n1 < rows; ++n1) {
    const auto length = static_cast<int>(*table++);
    double inner = first_inner;
    double inner_before = 0;
    double row = 0;
    for (int n2 = 0; n2 < length; ++n2) {
      row += *table++ * inner;
      const double next = across * inner - 0.5 * n2 * inner_before;
      inner_before = inner;
      inner = next;
    }
    sum += row * outer;
    const double next = along * outer - 0.5 * n1 * outer_before;
    outer_before = outer;
    outer = next;
  }
  return sum;
}

}  // namespace skymodel
