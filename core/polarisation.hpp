#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/host_device.hpp"
#include "skymodel/observation.hpp"

namespace skymodel {

inline constexpr int max_planes = 4;

/// One correlation as a complex-weighted sum of at most two planes.
struct Mix {
  struct Term {
    int plane = 0;
    double real = 0;
    double imag = 0;
  };
  int count = 0;
  std::array<Term, 2> terms = {};
};

/// The sum over components is made once for each plane: a Stokes parameter that the model has and
/// some correlation needs. An unpolarised model costs one, however many correlations there are.
struct Planes {
  Planes(const std::vector<Component>& components, const Observation& observation);
  /// For a model that has these of I, Q, U and V.
  Planes(const std::array<bool, 4>& present, const Observation& observation);

  int count = 0;
  std::array<StokesParameter, max_planes> stokes = {};
  std::vector<Mix> mixes;  ///< One for each correlation.
};

SKYMODEL_HOST_DEVICE inline double value_of(const Stokes& flux, StokesParameter parameter) {
  if (parameter == StokesParameter::i) return flux.i;
  if (parameter == StokesParameter::q) return flux.q;
  return parameter == StokesParameter::u ? flux.u : flux.v;
}

inline bool is_polarised(const Stokes& flux) {
  return flux.q != 0 || flux.u != 0 || flux.v != 0;
}

/// True for the parallel hands and for Stokes I.
bool carries_intensity(Correlation correlation);

/// What each correlation sees of an unpolarised source of 1 Jy.
std::vector<double> shares_of_intensity(const Observation& observation);

/// AIPS's codes: 1 to 4 are I, Q, U and V, and -1 to -8 are RR, LL, RL, LR, XX, YY, XY and YX.
Correlation correlation_of_code(std::int64_t code);

std::string_view to_string(Correlation correlation);

}  // namespace skymodel
