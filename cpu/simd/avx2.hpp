#pragma once

#include <array>

#include <immintrin.h>

namespace skymodel::cpu::avx2 {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

inline Floats fma(Floats a, Floats b, Floats c) {
  return _mm256_fmadd_ps(a, b, c);
}

inline Doubles fma(Doubles a, Doubles b, Doubles c) {
  return _mm256_fmadd_pd(a, b, c);
}

/// x less the nearest whole number.
inline Doubles fraction(Doubles x) {
  return x - _mm256_round_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

inline Floats narrow(const std::array<Doubles, 2>& x) {
  return _mm256_set_m128(_mm256_cvtpd_ps(x[1]), _mm256_cvtpd_ps(x[0]));
}

inline Doubles sqrt(Doubles x) {
  return _mm256_sqrt_pd(x);
}

inline std::array<Doubles, 2> widen(Floats x) {
  return {_mm256_cvtps_pd(_mm256_castps256_ps128(x)), _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1))};
}

}  // namespace skymodel::cpu::avx2
