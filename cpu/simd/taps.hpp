#pragma once

#include "cpu/grid/kernels.hpp"
#include "cpu/simd/vector.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {

template <int Numbers, typename Real>
using Weights = std::array<Vector<Real>, (Numbers + lanes<Real> - 1) / lanes<Real>>;

template <int Numbers, typename Real>
[[gnu::always_inline]] inline Weights<Numbers, Real> weights_at(const TapTable<Real>& table,
                                                                Real t) {
  Weights<Numbers, Real> weights = {};
  for (int power = table.terms; power-- > 0;) {
    for (std::size_t part = 0; part < weights.size(); ++part) {
      weights[part] = fma(weights[part], splat(t),
                          load(table.coefficients + power * tap_lanes + part * lanes<Real>));
    }
  }
  return weights;
}

/// Calls `run` with the least of a few constants that is no less than `width`.
template <typename Run>
void with_width(int width, Run run) {
  if (width <= 8) return run(std::integral_constant<int, 8>());
  if (width <= 12) return run(std::integral_constant<int, 12>());
  run(std::integral_constant<int, 16>());
}

}  // namespace skymodel::cpu::SKYMODEL_ISA
