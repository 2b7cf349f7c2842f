#pragma once

#include "cuda/grid/degrid_kernel.hpp"

namespace skymodel::cuda {

template <typename Real>
__device__ Real polynomial_at(const Real* powers, int terms, Real t) {
  Real value = 0;
  for (int power = terms; power-- > 0;) value = std::fma(value, t, powers[power]);
  return value;
}

template <typename Real>
__device__ Real weight_of(const TapsView& taps, int tap, Real t) {
  return polynomial_at(static_cast<const Real*>(taps.coefficients) + tap * taps.terms, taps.terms,
                       t);
}

template <typename Real>
__device__ void add_scaled(Complex<Real>& sum, Real weight, Complex<Real> value) {
  sum = {std::fma(weight, value.real, sum.real), std::fma(weight, value.imag, sum.imag)};
}

}  // namespace skymodel::cuda
