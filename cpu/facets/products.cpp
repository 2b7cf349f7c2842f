#include "cpu/facets/products.hpp"

#include "core/base/each_isa.hpp"
#include "cpu/correlations.hpp"

namespace skymodel::cpu {
namespace {

/// a b + c d, or the same with b and d conjugated.
template <bool Conjugate, typename Real>
[[gnu::always_inline]] inline Complex<Real> two_products(Complex<Real> a, Complex<Real> b,
                                                         Complex<Real> c, Complex<Real> d) {
  const Real b_imag = Conjugate ? -b.imag : b.imag;
  const Real d_imag = Conjugate ? -d.imag : d.imag;
  return {a.real * b.real - a.imag * b_imag + c.real * d.real - c.imag * d_imag,
          a.real * b_imag + a.imag * b.real + c.real * d_imag + c.imag * d.real};
}

template <bool Scalar, typename Real>
[[gnu::always_inline]] inline void add_lanes(const MatrixLanes<Real>& p, const MatrixLanes<Real>& q,
                                             const Real* model, std::size_t stride,
                                             MatrixLanes<Real>& sum) {
#pragma omp simd
  for (std::size_t lane = 0; lane < channel_lanes; ++lane) {
#pragma GCC unroll 2
    for (std::size_t row = 0; row < 4; row += 2) {
      const Complex<Real> x = {p.real[row][lane], p.imag[row][lane]};
      const Complex<Real> y = {p.real[row + 1][lane], p.imag[row + 1][lane]};
      const auto seen = [&](std::size_t column) __attribute__((always_inline)) {
        const auto m = [&](std::size_t element) __attribute__((always_inline)) {
          return Complex<Real>{model[element * stride + 2 * lane],
                               model[element * stride + 2 * lane + 1]};
        };
        if constexpr (!Scalar) return two_products<false>(x, m(column), y, m(2 + column));
        const Complex<Real> gain = column == 0 ? x : y;
        return Complex<Real>{gain.real * m(0).real - gain.imag * m(0).imag,
                             gain.real * m(0).imag + gain.imag * m(0).real};
      };
#pragma GCC unroll 2
      for (std::size_t column = 0; column < 2; ++column) {
        const Complex<Real> term = two_products<true, Real>(
            seen(0), {q.real[2 * column][lane], q.imag[2 * column][lane]}, seen(1),
            {q.real[2 * column + 1][lane], q.imag[2 * column + 1][lane]});
        sum.real[row + column][lane] += term.real;
        sum.imag[row + column][lane] += term.imag;
      }
    }
  }
}

template <typename Real>
[[gnu::always_inline]] inline void add_along(const RowProduct<Real>& row) {
  const std::size_t stride = 2 * channel_lanes * row.sums.size();
  const auto* model = reinterpret_cast<const Real*>(row.model);
  for (std::size_t at = 0; at < row.sums.size(); ++at, model += 2 * channel_lanes) {
    if (row.elements == 1) {
      add_lanes<true>(row.p[at], row.q[at], model, stride, row.sums[at]);
    } else {
      add_lanes<false>(row.p[at], row.q[at], model, stride, row.sums[at]);
    }
  }
}

Mix::Weights weights_of_elements(Correlation correlation, PolConvention convention) {
  using enum Correlation;
  if (correlation == i) return {{{0.5, 0}, {}, {}, {0.5, 0}}};
  if (correlation == q) return {{{0.5, 0}, {}, {}, {-0.5, 0}}};
  if (correlation == u) return {{{}, {0.5, 0}, {0.5, 0}, {}}};
  if (correlation == v) return {{{}, {0, -0.5}, {0, 0.5}, {}}};
  // The enumeration has the parallel hands first.
  constexpr std::array<std::size_t, 4> elements = {0, 3, 1, 2};
  Mix::Weights weights = {};
  weights.at(elements.at(static_cast<std::size_t>(correlation) % 4)).real =
      convention == PolConvention::sum ? 0.5 : 1;
  return weights;
}

SKYMODEL_FOR_EACH_ISA void add_in_float(const RowProduct<float>& row) {
  add_along(row);
}

SKYMODEL_FOR_EACH_ISA void add_in_double(const RowProduct<double>& row) {
  add_along(row);
}

}  // namespace

void add_product(const RowProduct<float>& row) {
  add_in_float(row);
}

void add_product(const RowProduct<double>& row) {
  add_in_double(row);
}

MatrixCorrelations::MatrixCorrelations(const Observation& observation)
    : elements_(std::array<bool, 4>{}, {.correlations = observation.correlations}) {
  elements_.count = max_planes;
  for (std::size_t index = 0; index < elements_.mixes.size(); ++index) {
    elements_.mixes[index].weights =
        weights_of_elements(observation.correlations[index], observation.pol_convention);
  }
}

template <typename Real>
void MatrixCorrelations::store(std::span<const MatrixLanes<Real>> sums, std::complex<Real>* scratch,
                               std::size_t row, const Baseline& baseline,
                               const VisibilityBlock& block, Operation operation) const {
  const std::size_t padded = channel_lanes * sums.size();
  for (std::size_t at = 0; at < sums.size(); ++at) {
    for (std::size_t element = 0; element < 4; ++element) {
      std::complex<Real>* const to = scratch + element * padded + at * channel_lanes;
      for (std::size_t lane = 0; lane < channel_lanes; ++lane)
        to[lane] = {sums[at].real[element][lane], sums[at].imag[element][lane]};
    }
  }
  // An autocorrelation must be exactly Hermitian, and rounding leaves a trace.
  const bool own = baseline.zero() && baseline.antenna1 == baseline.antenna2;
  for (std::size_t channel = 0; own && channel < padded; ++channel) {
    scratch[channel].imag(0);
    scratch[2 * padded + channel] = std::conj(scratch[padded + channel]);
    scratch[3 * padded + channel].imag(0);
  }
  store_correlations<Real>(
      CorrelationStage(elements_),
      {row, baseline, {0, shape_of(block)[1]}, reinterpret_cast<const Real*>(scratch), 2 * padded},
      block, operation);
}

template void MatrixCorrelations::store(std::span<const MatrixLanes<float>>, std::complex<float>*,
                                        std::size_t, const Baseline&, const VisibilityBlock&,
                                        Operation) const;
template void MatrixCorrelations::store(std::span<const MatrixLanes<double>>, std::complex<double>*,
                                        std::size_t, const Baseline&, const VisibilityBlock&,
                                        Operation) const;

}  // namespace skymodel::cpu
