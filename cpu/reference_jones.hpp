#pragma once

#include <array>
#include <complex>
#include <span>
#include <string_view>
#include <vector>

#include "skymodel/observation.hpp"

// The reference's own handling of Jones matrices.

namespace skymodel::cpu {

using Matrix = std::array<std::array<std::complex<double>, 2>, 2>;

/// I, Q, U and V, which are complex once they have a phase.
using StokesSum = std::array<std::complex<double>, 4>;

/// Takes the field, as north and east, to X and Y or to R and L.
Matrix feed_matrix(const Antenna& antenna, bool linear);

/// A component or a pixel, as a Jones term knows it.
struct SkyPlace {
  std::array<double, 3> direction;
  std::string_view patch;
};

/// For each place, the product of all the observation's terms and the antenna's feed angles. It
/// takes north and east to north and east.
std::vector<Matrix> responses_of(const Observation& observation, std::int32_t antenna, double time,
                                 double frequency, std::span<const SkyPlace> places);

/// J_p B J_q^H.
StokesSum seen_through(const Matrix& p, const Stokes& flux, const Matrix& q);

}  // namespace skymodel::cpu
