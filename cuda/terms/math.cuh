#pragma once

#include <cstdint>

#include <cuda_runtime.h>

#include "core/base/units.hpp"
#include "cuda/streams/chunk.hpp"

// Nothing is fused or reordered unless it is written so: see --fmad=false in cmake/Cuda.cmake.

namespace skymodel::cuda {

template <typename Real>
__device__ Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {std::fma(a.real, b.real, -a.imag * b.imag), std::fma(a.real, b.imag, a.imag * b.real)};
}

/// a b less its whole turns, from -1/2 to 1/2, for |a b| < 2^51. The product is never rounded.
__device__ inline double fraction_of_product(double a, double b) {
  constexpr double rounder = 0x1.8p52;
  return std::fma(a, b, rounder - std::fma(a, b, rounder));
}

/// A phase in units of 2^-32 turn. Sums and multiples are exact, and whole turns overflow away.
using Phase = std::uint32_t;

/// The phase nearest to `turns` + `shift`, for |turns| < 2^18 and a shift that is itself a Phase.
__device__ inline Phase phase_of(double turns, double shift = 0) {
  constexpr double rounder = 0x1.8p20;  // Its last place is worth 2^-32.
  return __double2loint(turns + (rounder + shift));
}

/// From the special-function unit, which keeps its stated error only from -pi to pi.
__device__ inline Complex<float> fast_phasor(Phase phase) {
  constexpr auto radians = static_cast<float>(2 * pi * 0x1p-32);
  Complex<float> phasor;
  __sincosf(static_cast<float>(static_cast<std::int32_t>(phase)) * radians, &phasor.imag,
            &phasor.real);
  return phasor;
}

/// Four times as accurate, and several times as slow.
__device__ inline Complex<float> fine_phasor(Phase phase) {
  Complex<float> phasor;
  sincospif(static_cast<float>(static_cast<std::int32_t>(phase)) * 0x1p-31F, &phasor.imag,
            &phasor.real);
  return phasor;
}

__device__ inline float power_of_two(float exponent) {
  return exp2f(exponent);
}

__device__ inline double power_of_two(double exponent) {
  return exp2(exponent);
}

/// The running sum of many batches.
template <typename Real>
class Total {
 public:
  __device__ void add(Real term) { sum_ += term; }
  __device__ double value() const { return sum_; }

 private:
  Real sum_ = 0;
};

/// A second float keeps what the first rounds away. That is as good as a double here, and on a
/// consumer GPU it is 16 times as fast.
template <>
class Total<float> {
 public:
  __device__ void add(float term) {
    const float sum = sum_ + term;
    lost_ += term - (sum - sum_);
    sum_ = sum;
  }
  __device__ double value() const { return static_cast<double>(sum_) + lost_; }

 private:
  float sum_ = 0;
  float lost_ = 0;
};

}  // namespace skymodel::cuda
