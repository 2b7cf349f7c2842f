// Built once for each instruction set: see cpu/simd/vector.hpp.

#include "core/telescope/stations/kernels.hpp"

#include "core/telescope/stations/array_kernel.hpp"
#include "core/telescope/stations/element_kernel.hpp"
#include "cpu/simd/pairs.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

template <typename Real>
struct ComplexPack {
  static ComplexPack at(const Real* planes) { return {load(planes), load(planes + lanes<Real>)}; }
  static ComplexPack all(const double* parts) {
    return {splat(static_cast<Real>(parts[0])), splat(static_cast<Real>(parts[1]))};
  }

  ComplexPack operator*(const ComplexPack& other) const {
    return {fma(real, other.real, -imag * other.imag), fma(real, other.imag, imag * other.real)};
  }
  ComplexPack operator+(const ComplexPack& other) const {
    return {real + other.real, imag + other.imag};
  }

  Vector<Real> real, imag;
};

template <typename Real>
[[gnu::always_inline]] inline void put(const ComplexPack<Real>& value, const ProductRow& row,
                                       std::size_t element, std::size_t first) {
  double* to = row.values + 2 * (element * row.stride + first);
  const std::size_t left = row.directions - first;
  if (left >= lanes<Real> && !row.adds) {
    const auto [low, high] = pairs_of(value.real, value.imag);
    const Wide<Real> first_half = widen(low);
    const Wide<Real> second_half = widen(high);
#pragma GCC unroll 2
    for (std::size_t part = 0; part < first_half.size(); ++part) {
      store(to + part * lanes<double>, first_half[part]);
      store(to + lanes<Real> + part * lanes<double>, second_half[part]);
    }
    return;
  }
  for (std::size_t lane = 0; lane < lanes<Real> && lane < left; ++lane, to += 2) {
    to[0] = (row.adds ? to[0] : 0) + value.real[lane];
    to[1] = (row.adds ? to[1] : 0) + value.imag[lane];
  }
}

template <typename Real>
void multiply(const FactorRow<Real>& given_factors, const ProductRow& given_row) {
  using Pack = ComplexPack<Real>;
  // Copies, which the stores cannot be taken to change.
  const FactorRow<Real> factors = given_factors;
  const ProductRow row = given_row;
  for (std::size_t first = 0; first < row.directions; first += lanes<Real>) {
    Pack scalar = {splat<Real>(1), {}};
    if (factors.array != nullptr) scalar = Pack::at(factors.array + 2 * first);
    if (factors.tile != nullptr) scalar = scalar * Pack::at(factors.tile + 2 * first);
    if (factors.element == nullptr) {
      put(factors.left == nullptr ? scalar : Pack::all(factors.left) * scalar, row, 0, first);
      continue;
    }
    const auto element = [&](std::size_t entry) {
      return Pack::at(factors.element + 8 * first + 2 * entry * lanes<Real>);
    };
#pragma GCC unroll 4
    for (std::size_t entry = 0; entry < 4; ++entry) {
      Pack value = element(entry);
      if (factors.left != nullptr) {
        const double* const left = factors.left + entry / 2 * 4;
        value = Pack::all(left) * element(entry % 2) + Pack::all(left + 2) * element(2 + entry % 2);
      }
      put(value * scalar, row, entry, first);
    }
  }
}

template <typename Real>
constexpr StationKernels<Real> kernels_in = {lanes<Real>, array_factor<Real>, element_factor<Real>,
                                             multiply<Real>};

}  // namespace

constinit const StationKernelTable station_kernels = {kernels_in<float>, kernels_in<double>};

}  // namespace skymodel::cpu::SKYMODEL_ISA
