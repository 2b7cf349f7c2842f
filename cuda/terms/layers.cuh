#pragma once

#include "cuda/terms/layers.hpp"
#include "cuda/terms/tapers.cuh"

namespace skymodel::cuda {

/// What one row sees of one source in one layer.
template <typename Real>
struct SourceTerm {
  __device__ SourceTerm(const LayerView& layers, const Baseline& row, int layer,
                        const Channel& node, int source) {
    const LayerSource member = layers.members[source];
    path = path_of(row, member.direction);
    dither = member.dither;
    amplitude = static_cast<const Complex<Real>*>(
        layers.amplitudes)[static_cast<std::size_t>(layer) * layers.sources + source];
    if (layers.ellipses != nullptr) {
      const Real envelope = power_of_two(
          static_cast<Real>(std::fma(radius_squared(row, layers.ellipses[source]),
                                     -node.per_metre * node.per_metre, dither * -0x1p-32)));
      amplitude = {amplitude.real * envelope, amplitude.imag * envelope};
    }
    if (layers.smeared) {
      const auto [l, m, n_minus_1] = member.direction;
      const double sweep = layers.earth.sweep(row.u, row.v, row.w, row.interval, l, m, n_minus_1);
      const double mean = sinc(path * node.width) * sinc(sweep * node.per_metre);
      amplitude = {static_cast<Real>(amplitude.real * mean),
                   static_cast<Real>(amplitude.imag * mean)};
    }
  }

  double path;
  Phase dither;  ///< Zero in double.
  Complex<Real> amplitude;
};

__device__ inline Complex<double> phasor_of_turns(double turns) {
  Complex<double> phasor;
  sincospi(2 * turns, &phasor.imag, &phasor.real);
  return phasor;
}

/// Puts a value into one of a chunk's sums.
__device__ inline void contribute(Complex<double>& sum, Complex<double> value, bool adds) {
  const Complex<double> before = adds ? sum : Complex<double>{};
  sum = {before.real + value.real, before.imag + value.imag};
}

}  // namespace skymodel::cuda
