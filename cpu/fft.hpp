#pragma once

#include <cstddef>
#include <memory>

namespace skymodel::cpu {

/// out[k] = sum of in[j] exp(+2 pi i jk / size), by FFTW. The plan is never chosen by timing, so
/// results repeat. Threads may share it.
template <typename Real>
class Fft {
 public:
  explicit Fft(std::size_t size);

  /// The arrays hold real and imaginary parts in turn, and start on cache lines. `in` is kept.
  void operator()(Real* in, Real* out) const;

 private:
  std::shared_ptr<void> plan_;
};

}  // namespace skymodel::cpu
