#pragma once

#include "core/base/units.hpp"
#include "cpu/fft.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// An Fft whose waves come out in an order of its own. Without timing, FFTW plans long transforms
/// for half of its best speed, so those are given to it as four quarters, each with every fourth
/// wave.
template <typename Real>
class LongFft {
 public:
  LongFft(std::size_t size, const Isa& isa)
      : parts_(size >= 3072 && size % 32 == 0 ? 4 : 1),
        part_size_(size / parts_),
        kernels_(isa.kernels<Real>()),
        twiddles_(2 * (size - part_size_)),
        fft_(part_size_) {
    for (std::size_t part = 1; part < parts_; ++part) {
      for (std::size_t index = 0; index < part_size_; ++index) {
        const double turns = static_cast<double>(part * index) / static_cast<double>(size);
        Real* const twiddle = &twiddles_[2 * ((part - 1) * part_size_ + index)];
        twiddle[0] = static_cast<Real>(std::cos(2 * pi * turns));
        twiddle[1] = static_cast<Real>(std::sin(2 * pi * turns));
      }
    }
  }

  std::size_t place_of(std::size_t wave) const {
    return wave % parts_ * part_size_ + wave / parts_;
  }

  /// All three arrays have the transform's size, and start on cache lines. `in` is kept.
  void operator()(Real* in, Real* scratch, Real* out) const {
    if (parts_ == 1) return fft_(in, out);
    kernels_.quarter(in, twiddles_.data(), part_size_, scratch);
    for (std::size_t part = 0; part < parts_; ++part) {
      fft_(scratch + 2 * part * part_size_, out + 2 * part * part_size_);
    }
  }

 private:
  std::size_t parts_;
  std::size_t part_size_;
  const Kernels<Real>& kernels_;
  AlignedArray<Real> twiddles_;
  Fft<Real> fft_;
};

}  // namespace skymodel::cpu
