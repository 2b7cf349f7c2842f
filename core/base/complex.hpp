#pragma once

namespace skymodel {

/// For code that GPUs run too, where std::complex cannot go.
template <typename Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real real;
  Real imag;
};

}  // namespace skymodel
