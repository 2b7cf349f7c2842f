#include "cpu/grid/long_fft.hpp"

#include "core/base/units.hpp"

namespace skymodel::cpu {

template <typename Real>
LongFft<Real>::LongFft(std::size_t size, const Isa& isa)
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

template <typename Real>
void LongFft<Real>::operator()(Real* in, Real* scratch, Real* out) const {
  if (parts_ == 1) return fft_(in, out);
  kernels_.quarter(in, twiddles_.data(), part_size_, scratch);
  for (std::size_t part = 0; part < parts_; ++part) {
    fft_(scratch + 2 * part * part_size_, out + 2 * part * part_size_);
  }
}

template class LongFft<float>;
template class LongFft<double>;

}  // namespace skymodel::cpu
