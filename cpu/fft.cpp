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

/// FFTW has a function for each precision.
template <typename Real>
constexpr auto in_precision(auto in_float, auto in_double) {
  return std::get<(std::is_same_v<Real, float> ? 0 : 1)>(std::pair(in_float, in_double));
}

template <typename Real>
using FftwPlan = decltype(in_precision<Real>(fftwf_plan(), fftw_plan()));

template <typename Real>
auto* as_complex(Real* parts) {
  using Complex = std::conditional_t<std::is_same_v<Real, float>, fftwf_complex, fftw_complex>;
  return reinterpret_cast<Complex*>(parts);
}

}  // namespace

template <typename Real>
Fft<Real>::Fft(std::size_t size) {
  AlignedArray<Real> in(2 * size);
  AlignedArray<Real> out(2 * size);
  std::unique_lock lock(fftw_planner);
  const auto plan = in_precision<Real>(fftwf_plan_dft_1d, fftw_plan_dft_1d)(
      static_cast<int>(size), as_complex(in.data()), as_complex(out.data()), FFTW_BACKWARD,
      FFTW_ESTIMATE);
  lock.unlock();
  plan_.reset(plan, [](FftwPlan<Real> old) {
    const std::scoped_lock destroying(fftw_planner);
    in_precision<Real>(fftwf_destroy_plan, fftw_destroy_plan)(old);
  });
}

template <typename Real>
void Fft<Real>::operator()(Real* in, Real* out) const {
  in_precision<Real>(fftwf_execute_dft, fftw_execute_dft)(static_cast<FftwPlan<Real>>(plan_.get()),
                                                          as_complex(in), as_complex(out));
}

template class Fft<float>;
template class Fft<double>;

}  // namespace skymodel::cpu
