#pragma once

#include "cuda/jones/kernel.hpp"
#include "cuda/terms/tapers.cuh"

// J_p B J_q^H, for one source on one row.

namespace skymodel::cuda {

template <typename Real>
struct Matrix {
  Complex<Real> xx, xy, yx, yy;
};

/// a b + sum
template <typename Real>
__device__ Complex<Real> multiply_add(Complex<Real> a, Complex<Real> b, Complex<Real> sum) {
  return {std::fma(a.real, b.real, std::fma(-a.imag, b.imag, sum.real)),
          std::fma(a.real, b.imag, std::fma(a.imag, b.real, sum.imag))};
}

template <typename Real>
__device__ Matrix<Real> operator*(const Matrix<Real>& a, const Matrix<Real>& b) {
  return {multiply_add(a.xx, b.xx, a.xy * b.yx), multiply_add(a.xx, b.xy, a.xy * b.yy),
          multiply_add(a.yx, b.xx, a.yy * b.yx), multiply_add(a.yx, b.xy, a.yy * b.yy)};
}

template <typename Real>
__device__ Complex<Real> adjoint(Complex<Real> a) {
  return {a.real, -a.imag};
}

template <typename Real>
__device__ Matrix<Real> adjoint(const Matrix<Real>& a) {
  return {adjoint(a.xx), adjoint(a.yx), adjoint(a.xy), adjoint(a.yy)};
}

/// Twice the I, Q, U and V of a matrix of correlations.
template <typename Real>
__device__ std::array<Complex<Real>, max_planes> twice_stokes(const Matrix<Real>& a) {
  return {{{a.xx.real + a.yy.real, a.xx.imag + a.yy.imag},
           {a.xx.real - a.yy.real, a.xx.imag - a.yy.imag},
           {a.xy.real + a.yx.real, a.xy.imag + a.yx.imag},
           {a.xy.imag - a.yx.imag, a.yx.real - a.xy.real}}};
}

/// What a row sees of one lane of a batch's packs. A scalar batch has one Stokes parameter, and any
/// other has four.
template <typename Real, int Parameters>
class JonesProducts {
 public:
  using Values = std::array<Complex<Real>, Parameters>;

  __device__ JonesProducts(const JonesJob<Real>& job, const Baseline& row, int lane)
      : batch_(job.batch),
        row_(row),
        lane_(lane),
        p_(batch_.jones + job.places[row.antenna1] * batch_.antenna_stride + lane),
        q_(batch_.jones + job.places[row.antenna2] * batch_.antenna_stride + lane) {}

  __device__ double path(int pack) const {
    return path_of(row_, vector_at(batch_.directions, 3 * pack));
  }

  /// With the source's tapers, and without its phase.
  __device__ Values at(int pack, int node) const {
    const bool polarised = batch_.kind == JonesKind::polarised;
    const auto flux = [&](int parameter) {
      const int layer = (polarised ? max_planes * pack + parameter : pack) * batch_.rank + node;
      return batch_.fluxes[layer * pack_size + lane_];
    };
    const Real scale = batch_.tapered ? taper(pack, batch_.nodes[node]) : 1;
    const int first = (pack * batch_.rank + node) * Parameters;
    if constexpr (Parameters == 1) {
      const Complex<Real> brightness = {scale * flux(0), 0};
      return {number_at(p_, first) * brightness * adjoint(number_at(q_, first))};
    } else {
      const auto half = [&](int parameter) {
        return parameter == 0 || polarised ? scale / 2 * flux(parameter) : 0;
      };
      const Real i = half(0), q = half(1), u = half(2), v = half(3);
      const Matrix<Real> brightness = {{i + q, 0}, {u, v}, {u, -v}, {i - q, 0}};
      return twice_stokes(matrix_at(p_, first) * brightness * adjoint(matrix_at(q_, first)));
    }
  }

 private:
  __device__ static Complex<Real> number_at(const Real* table, int index) {
    return {table[2 * pack_size * index], table[2 * pack_size * index + pack_size]};
  }

  __device__ static Matrix<Real> matrix_at(const Real* table, int first) {
    return {number_at(table, first), number_at(table, first + 1), number_at(table, first + 2),
            number_at(table, first + 3)};
  }

  __device__ Cosines vector_at(const double* table, int first) const {
    const double* const own = table + first * pack_size + lane_;
    return {own[0], own[pack_size], own[2 * pack_size]};
  }

  __device__ Real taper(int pack, const Channel& node) const {
    Real envelope = 1;
    if (batch_.ellipses != nullptr) {
      const double along = node.per_metre * path_of(row_, vector_at(batch_.ellipses, 6 * pack));
      const double across =
          node.per_metre * path_of(row_, vector_at(batch_.ellipses, 6 * pack + 3));
      envelope = power_of_two(static_cast<Real>(-std::fma(along, along, across * across)));
    }
    if (node.width == 0 && row_.interval == 0) return envelope;
    const auto [l, m, n_minus_1] = vector_at(batch_.directions, 3 * pack);
    const double sweep = batch_.earth.sweep(row_.u, row_.v, row_.w, row_.interval, l, m, n_minus_1);
    return static_cast<Real>(envelope * sinc(path(pack) * node.width) *
                             sinc(sweep * node.per_metre));
  }

  const JonesBatch<Real>& batch_;
  Baseline row_;
  int lane_;
  const Real* p_;
  const Real* q_;
};

}  // namespace skymodel::cuda
