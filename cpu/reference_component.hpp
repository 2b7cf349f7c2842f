#pragma once

#include <complex>

#include "skymodel/sky_model.hpp"

// What a component's spectrum and shape mean. Only the reference uses these.

namespace skymodel::cpu {

Stokes component_flux(const Component& component, double frequency);

/// The visibility of a shape of unit flux. u and v are in wavelengths, to its east and north.
std::complex<double> envelope(const Shape& shape, double u, double v);

}  // namespace skymodel::cpu
