#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/base/host_device.hpp"
#include "core/telescope/feeds.hpp"

namespace skymodel {

inline constexpr int max_planes = 4;

/// How one correlation is made from the Stokes planes.
struct Mix {
  using Weights = std::array<Complex<double>, max_planes>;

  Weights weights = {};  ///< With the feeds at their nominal angles.
  double scale = 1;      ///< Of the convention. The weights have it already.
  /// Indices into the two antennas' FeedResponses. Negative for a Stokes parameter.
  int first_feed = -1;
  int second_feed = -1;
};

/// The sum over components is made once for each Stokes plane: a parameter that the model has and
/// some correlation needs. An unpolarised model costs one, however many correlations there are.
struct StokesPlanes {
  StokesPlanes(const std::vector<Component>& components, const Observation& observation);
  /// For a model that has these of I, Q, U and V.
  StokesPlanes(const std::array<bool, 4>& present, const Observation& observation);

  int count = 0;
  std::array<StokesParameter, max_planes> stokes = {};
  std::vector<Mix> mixes;            ///< One for each correlation.
  std::vector<FeedResponses> feeds;  ///< One for each antenna, if any is turned.
};

SKYMODEL_HOST_DEVICE inline double value_of(const Stokes& flux, StokesParameter parameter) {
  if (parameter == StokesParameter::i) return flux.i;
  if (parameter == StokesParameter::q) return flux.q;
  return parameter == StokesParameter::u ? flux.u : flux.v;
}

inline bool is_polarised(const Stokes& flux) {
  return flux.q != 0 || flux.u != 0 || flux.v != 0;
}

/// Whether it has I, Q, U and V, at any frequency.
std::array<bool, 4> parameters_of(const SkyModel& model);
bool has_polarisation(const SkyModel& model);

/// True for the parallel hands and for Stokes I.
bool carries_intensity(Correlation correlation);

/// What each correlation sees of an unpolarised source of 1 Jy.
std::vector<double> shares_of_intensity(const Observation& observation);

/// AIPS's codes: 1 to 4 are I, Q, U and V, and -1 to -8 are RR, LL, RL, LR, XX, YY, XY and YX.
Correlation correlation_of_code(std::int64_t code);

std::string_view to_string(Correlation correlation);

}  // namespace skymodel
