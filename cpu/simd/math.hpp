#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "core/base/units.hpp"
#include "cpu/simd/vector.hpp"

// The coefficients are fitted at Chebyshev points, lowest power first. In float, each was rounded
// before the higher ones were fitted, so that they make up for it.

namespace skymodel::cpu::SKYMODEL_ISA {

template <typename Real, typename... Higher>
Vector<Real> polynomial(Vector<Real> x, double lowest, Higher... higher) {
  const Vector<Real> constant = splat(static_cast<Real>(lowest));
  if constexpr (sizeof...(higher) == 0) {
    return constant;
  } else {
    return fma(polynomial<Real>(x, higher...), x, constant);
  }
}

template <typename Real>
struct Phasor {
  Vector<Real> cos;
  Vector<Real> sin;
};

/// exp(2 pi i turns) for |turns| <= 1/2. Each part is within 7e-7 in float and 1e-14 in double,
/// and zero turns give exactly 1.
///
/// The polynomials are sqrt(2) sin and sqrt(2) cos of half the angle, so doubling it takes two
/// operations and no quadrant logic.
template <typename Real>
[[gnu::always_inline]] inline Phasor<Real> phasor(Vector<Real> turns) {
  const Vector<Real> square = turns * turns;
  Vector<Real> sin;
  Vector<Real> cos;
  if constexpr (std::is_same_v<Real, float>) {
    sin = polynomial<Real>(square, 4.44288301, -7.30824804, 3.6063714, -0.846153915, 0.109843947);
    cos = polynomial<Real>(square, 1.41421354, -6.97885323, 5.73949337, -1.88373435, 0.311002135);
  } else {
    sin = polynomial<Real>(square, 4.442882938158366, -7.308249499995179, 3.606476571448815,
                           -0.8474880241137543, 0.11617181591508294, -0.010423269190210157,
                           0.0006590051576402603, -2.988746242341231e-05);
    cos = polynomial<Real>(square, 1.4142135623730923, -6.978864199637474, 5.739885734828689,
                           -1.888346713266065, 0.33280770963373674, -0.03649594751816322,
                           0.0027264199750186334, -0.00014201032558623875);
  }
  sin *= turns;
  return {fma(-sin, sin, splat<Real>(1)), sin * cos};
}

/// sin(pi x) / (pi x), to 1e-14.
[[gnu::always_inline]] inline Doubles sinc(Doubles x) {
  const Doubles ratio = phasor<double>(fraction(x * 0.5)).sin / (x * pi);
  return x * x < splat(1e-30) ? splat(1.0) : ratio;
}

/// 2^x for x < 64, to a relative 2e-7 in float and 1e-15 in double. It stays at 2^Lowest below
/// that, which is nothing beside any accuracy and keeps slow subnormal numbers out of the sums.
template <typename Real, int Lowest = -64>
[[gnu::always_inline]] inline Vector<Real> exp2(Vector<Real> x) {
  using Word = std::conditional_t<std::is_same_v<Real, float>, std::uint32_t, std::uint64_t>;
  using Words [[gnu::vector_size(sizeof(x))]] = Word;
  constexpr int mantissa_bits = std::numeric_limits<Real>::digits - 1;
  constexpr auto rounder = static_cast<Real>(Word{3} << (mantissa_bits - 1));

  const Vector<Real> lowest = splat<Real>(Lowest);
  x = x > lowest ? x : lowest;
  const Vector<Real> whole_in_low_bits = x + rounder;
  x -= whole_in_low_bits - rounder;
  Vector<Real> power;
  if constexpr (std::is_same_v<Real, float>) {
    power = polynomial<Real>(x, 1, 0.6931471880, 0.2402265076, 0.05550357114, 0.009618082557,
                             0.001339086336, 0.0001545316295);
  } else {
    power = polynomial<Real>(x, 1, 0.6931471805599453, 0.24022650695910097, 0.0555041086648216,
                             0.009618129107606888, 0.0013333558146416936, 0.0001540353044173605,
                             1.525273382983612e-05, 1.321544258792169e-06, 1.0178062445845774e-07,
                             7.072585949269223e-09, 4.4549605981865186e-10);
  }
  return std::bit_cast<Vector<Real>>(std::bit_cast<Words>(power) +
                                     (std::bit_cast<Words>(whole_in_low_bits) << mantissa_bits));
}

}  // namespace skymodel::cpu::SKYMODEL_ISA
