#include "engine/solver/triangle.hpp"

#include <algorithm>

#include "core/base/each_isa.hpp"

namespace skymodel::solver {
namespace {

// A typedef, since Clang does not let `using` lower the alignment.
// NOLINTNEXTLINE(modernize-use-using)
typedef double Lanes
    __attribute__((vector_size(Triangle::lanes * sizeof(double)), aligned(8), may_alias));

}  // namespace

SKYMODEL_FOR_EACH_ISA void add_outer_products(Triangle shape, const double* vectors,
                                              std::size_t count, double* matrix) {
  const std::size_t half = shape.padded_order();
  for (std::size_t row = 0; row < shape.order; ++row) {
    // What overhangs a row is a product with the padding, and so adds zero to the next.
    for (std::size_t column = row; column < shape.order; column += Triangle::lanes) {
      Lanes rr = {}, ii = {}, ri = {}, ir = {};
      for (const double* it = vectors; it < vectors + 2 * half * count; it += 2 * half) {
        const Lanes real = *reinterpret_cast<const Lanes*>(it + column);
        const Lanes imag = *reinterpret_cast<const Lanes*>(it + half + column);
        rr += it[row] * real;
        ii += it[half + row] * imag;
        ri += it[row] * imag;
        ir += it[half + row] * real;
      }
      double* const place = matrix + shape.index(row, column);
      *reinterpret_cast<Lanes*>(place) += rr + ii;
      *reinterpret_cast<Lanes*>(place + shape.elements()) += ri - ir;
    }
  }
}

SKYMODEL_FOR_EACH_ISA void sum_products(Triangle shape, const Factors* factors, std::size_t count,
                                        bool conjugate, std::complex<double>* sum) {
  const std::size_t half = shape.elements();
  const double sign = conjugate ? -1 : 1;
  for (std::size_t first = 0; first < half; first += Triangle::lanes) {
    Lanes rr = {}, ii = {}, ri = {}, ir = {};
    for (const Factors* it = factors; it < factors + count; ++it) {
      const Lanes real = *reinterpret_cast<const Lanes*>(it->plain + first);
      const Lanes imag = *reinterpret_cast<const Lanes*>(it->plain + half + first);
      const Lanes other_real = *reinterpret_cast<const Lanes*>(it->other + first);
      const Lanes other_imag = *reinterpret_cast<const Lanes*>(it->other + half + first);
      rr += real * other_real;
      ii += imag * other_imag;
      ri += real * other_imag;
      ir += imag * other_real;
    }
    const Lanes real = rr - sign * ii;
    const Lanes imag = ir + sign * ri;
    for (std::size_t lane = 0; lane < std::min(Triangle::lanes, half - first); ++lane) {
      sum[first + lane] = {real[lane], imag[lane]};
    }
  }
}

}  // namespace skymodel::solver
