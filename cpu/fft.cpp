#include "cpu/fft.hpp"

#include <mutex>

#include <fftw3.h>

#include "cpu/packed_sources.hpp"

namespace skymodel::cpu {
namespace {

/// FFTW's planner is not safe for threads.
std::mutex fftw_planner;

/// Nor does the mutex hold back a caller that plans transforms of its own. This is done on loading,
/// since no plan may be under way.
[[maybe_unused]] const bool fftw_locks_itself = [] {
  fftw_make_planner_thread_safe();
  fftwf_make_planner_thread_safe();
  return true;
}();

template <typename Real>
struct Fftw;

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Complex = fftwf_complex;
  static constexpr auto make = fftwf_plan_dft_1d;
  static constexpr auto execute = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Complex = fftw_complex;
  static constexpr auto make = fftw_plan_dft_1d;
  static constexpr auto execute = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <typename Real>
auto* as_complex(Real* parts) {
  return reinterpret_cast<Fftw<Real>::Complex*>(parts);
}

}  // namespace

template <typename Real>
Fft<Real>::Fft(std::size_t size) {
  AlignedArray<Real> in(2 * size);
  AlignedArray<Real> out(2 * size);
  std::unique_lock lock(fftw_planner);
  const auto plan = Fftw<Real>::make(static_cast<int>(size), as_complex(in.data()),
                                     as_complex(out.data()), FFTW_BACKWARD, FFTW_ESTIMATE);
  lock.unlock();
  plan_.reset(plan, [](Fftw<Real>::Plan old) {
    const std::scoped_lock destroying(fftw_planner);
    Fftw<Real>::destroy(old);
  });
}

template <typename Real>
void Fft<Real>::operator()(Real* in, Real* out) const {
  Fftw<Real>::execute(static_cast<Fftw<Real>::Plan>(plan_.get()), as_complex(in), as_complex(out));
}

template class Fft<float>;
template class Fft<double>;

}  // namespace skymodel::cpu
