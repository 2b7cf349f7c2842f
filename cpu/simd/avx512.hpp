#pragma once

#include <array>

#include <immintrin.h>

namespace skymodel::cpu::avx512 {

using Floats = float __attribute__((vector_size(64)));
using Doubles = double __attribute__((vector_size(64)));

inline Floats fma(Floats a, Floats b, Floats c) {
  return _mm512_fmadd_ps(a, b, c);
}

inline Doubles fma(Doubles a, Doubles b, Doubles c) {
  return _mm512_fmadd_pd(a, b, c);
}

/// x less the nearest whole number.
inline Doubles fraction(Doubles x) {
  return _mm512_reduce_pd(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

// The masked forms below, with every lane on, are the plain instructions. GCC 12 wrongly warns of
// an uninitialised value inside the unmasked ones.

inline Floats narrow(const std::array<Doubles, 2>& x) {
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_maskz_cvtpd_ps(0xff, x[0])),
                            _mm512_maskz_cvtpd_ps(0xff, x[1]), 1);
}

inline Doubles sqrt(Doubles x) {
  return _mm512_maskz_sqrt_pd(0xff, x);
}

inline std::array<Doubles, 2> widen(Floats x) {
  return {_mm512_maskz_cvtps_pd(0xff, _mm512_extractf32x8_ps(x, 0)),
          _mm512_maskz_cvtps_pd(0xff, _mm512_extractf32x8_ps(x, 1))};
}

}  // namespace skymodel::cpu::avx512
