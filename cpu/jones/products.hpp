#pragma once

#include "cpu/jones/kernel.hpp"
#include "cpu/simd/math.hpp"

// J_p B J_q^H, with a source in each lane.

namespace skymodel::cpu::SKYMODEL_ISA {

template <typename Real>
struct Complexes {
  Vector<Real> real;
  Vector<Real> imag;
};

template <typename Real>
[[gnu::always_inline]] inline Complexes<Real> load_complexes(const Real* from) {
  return {load(from), load(from + pack_size)};
}

template <typename Real>
[[gnu::always_inline]] inline Complexes<Real> operator*(Complexes<Real> a, Complexes<Real> b) {
  return {fma(a.real, b.real, -(a.imag * b.imag)), fma(a.real, b.imag, a.imag * b.real)};
}

/// a b*
template <typename Real>
[[gnu::always_inline]] inline Complexes<Real> correlate(Complexes<Real> a, Complexes<Real> b) {
  return {fma(a.real, b.real, a.imag * b.imag), fma(a.imag, b.real, -(a.real * b.imag))};
}

/// a b* + sum
template <typename Real>
[[gnu::always_inline]] inline Complexes<Real> correlate(Complexes<Real> a, Complexes<Real> b,
                                                        Complexes<Real> sum) {
  return {fma(a.real, b.real, fma(a.imag, b.imag, sum.real)),
          fma(a.imag, b.real, fma(-a.real, b.imag, sum.imag))};
}

/// Calls `take(parameter, value)` for each Stokes parameter of `factor` J_p B J_q^H that the kind
/// has. The fluxes of I, Q, U and V are `flux_stride` apart.
template <JonesKind Kind, typename Real, typename Take>
[[gnu::always_inline]] inline void visit_product(const Real* p, const Real* fluxes,
                                                 std::size_t flux_stride, const Real* q,
                                                 Complexes<Real> factor, Take take) {
  using C = Complexes<Real>;
  const auto element = [](const Real* matrix, std::size_t index) {
    return load_complexes(matrix + 2 * pack_size * index);
  };
  const Vector<Real> i = load(fluxes);
  if constexpr (Kind == JonesKind::scalar) {
    take(0, correlate(element(p, 0) * C{factor.real * i, factor.imag * i}, element(q, 0)));
  } else {
    Vector<Real> scale = splat<Real>(0.5);
    if constexpr (Kind == JonesKind::matrix) scale *= i;
    factor = {factor.real * scale, factor.imag * scale};
    C ax = element(p, 0) * factor;
    C ay = element(p, 1) * factor;
    C bx = element(p, 2) * factor;
    C by = element(p, 3) * factor;
    if constexpr (Kind == JonesKind::polarised) {
      const Vector<Real> north = i + load(fluxes + flux_stride);
      const Vector<Real> east = i - load(fluxes + flux_stride);
      const C cross = {load(fluxes + 2 * flux_stride), load(fluxes + 3 * flux_stride)};
      const auto times_brightness = [&](C& x, C& y) {
        const C first = correlate(y, cross, C{x.real * north, x.imag * north});
        y = correlate(x, C{cross.real, -cross.imag}, C{y.real * east, y.imag * east});
        x = first;
      };
      times_brightness(ax, ay);
      times_brightness(bx, by);
    }
    const C xx = correlate(ax, element(q, 0), correlate(ay, element(q, 1)));
    const C xy = correlate(ax, element(q, 2), correlate(ay, element(q, 3)));
    const C yx = correlate(bx, element(q, 0), correlate(by, element(q, 1)));
    const C yy = correlate(bx, element(q, 2), correlate(by, element(q, 3)));
    take(0, C{xx.real + yy.real, xx.imag + yy.imag});
    take(1, C{xx.real - yy.real, xx.imag - yy.imag});
    take(2, C{xy.real + yx.real, xy.imag + yx.imag});
    take(3, C{xy.imag - yx.imag, yx.real - xy.real});
  }
}

}  // namespace skymodel::cpu::SKYMODEL_ISA
