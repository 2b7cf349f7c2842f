#pragma once

#include "cpu/fft.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// An Fft whose waves come out in an order of its own. Without timing, FFTW plans long transforms
/// for half of its best speed, so those are given to it as four quarters, each with every fourth
/// wave.
template <typename Real>
class LongFft {
 public:
  LongFft(std::size_t size, const Isa& isa);

  std::size_t place_of(std::size_t wave) const {
    return wave % parts_ * part_size_ + wave / parts_;
  }

  /// All three arrays have the transform's size, and start on cache lines. `in` is kept.
  void operator()(Real* in, Real* scratch, Real* out) const;

 private:
  std::size_t parts_;
  std::size_t part_size_;
  const Kernels<Real>& kernels_;
  AlignedArray<Real> twiddles_;
  Fft<Real> fft_;
};

}  // namespace skymodel::cpu
