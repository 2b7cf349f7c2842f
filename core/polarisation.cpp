#include "core/polarisation.hpp"

#include <algorithm>
#include <complex>

namespace skymodel {
namespace {

constexpr std::array stokes_parameters = {&Stokes::i, &Stokes::q, &Stokes::u, &Stokes::v};

struct Response {
  std::string_view name;
  std::array<std::complex<double>, 4> to_stokes;
};

const Response& response_of(Correlation correlation) {
  constexpr std::complex<double> j(0, 1);
  // In the order of the enumeration.
  static constexpr std::array<Response, 12> responses = {{
      {"I", {1, 0, 0, 0}},
      {"Q", {0, 1, 0, 0}},
      {"U", {0, 0, 1, 0}},
      {"V", {0, 0, 0, 1}},
      {"RR", {1, 0, 0, 1}},
      {"LL", {1, 0, 0, -1}},
      {"RL", {0, 1, j, 0}},
      {"LR", {0, 1, -j, 0}},
      {"XX", {1, 1, 0, 0}},
      {"YY", {1, -1, 0, 0}},
      {"XY", {0, 0, 1, j}},
      {"YX", {0, 0, 1, -j}},
  }};
  return responses.at(static_cast<std::size_t>(correlation));
}

}  // namespace

Planes::Planes(const SkyModel& model, const Observation& observation)
    : mixes(observation.correlations.size()) {
  for (std::size_t index = 0; index < stokes_parameters.size(); ++index) {
    const auto parameter = stokes_parameters[index];
    const bool present = std::ranges::any_of(model.components, [&](const Component& component) {
      // A polynomial can be zero at its reference frequency and nowhere else.
      return component.flux.*parameter != 0 ||
             (parameter == &Stokes::i && component.spectrum.law == SpectralLaw::polynomial);
    });
    bool needed = false;
    for (std::size_t product = 0; present && product < mixes.size(); ++product) {
      const Correlation correlation = observation.correlations[product];
      std::complex<double> weight = response_of(correlation).to_stokes[index];
      if (weight == 0.0) continue;
      if (observation.convention == PolConvention::sum && correlation > Correlation::v) weight /= 2;
      Mix& mix = mixes[product];
      mix.terms[mix.count++] = {count(), weight.real(), weight.imag()};
      needed = true;
    }
    if (needed) stokes.push_back(parameter);
  }
}

bool carries_intensity(Correlation correlation) {
  return response_of(correlation).to_stokes[0] != 0.0;
}

std::string_view to_string(Correlation correlation) {
  return response_of(correlation).name;
}

}  // namespace skymodel
