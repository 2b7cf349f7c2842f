#include "commands/image/stokes_responses.hpp"

#include <set>

#include <fmt/ranges.h>

#include "core/base/fail.hpp"
#include "core/sky/polarisation.hpp"

namespace skymodel::commands {
namespace {

using Responses = std::vector<std::complex<double>>;

/// Of two feeds, to I, Q, U and V.
std::array<std::complex<double>, 4> seen_by(const FeedResponse& first, const FeedResponse& second) {
  const auto product = [](Complex<double> a, Complex<double> b) {
    return std::complex(a.real, a.imag) * std::complex(b.real, -b.imag);
  };
  const auto north = product(first.north, second.north);
  const auto east = product(first.east, second.east);
  const auto north_east = product(first.north, second.east);
  const auto east_north = product(first.east, second.north);
  return {north + east, north - east, north_east + east_north,
          std::complex(0.0, 1.0) * (north_east - east_north)};
}

Responses plain_responses(StokesParameter parameter, const Observation& observation) {
  const auto index = static_cast<std::size_t>(parameter);
  std::array<bool, 4> present = {};
  present.at(index) = true;
  const StokesPlanes planes(present, observation);
  Responses responses;
  for (const Mix& mix : planes.mixes) {
    std::complex response(mix.weights[0].real, mix.weights[0].imag);
    if (!planes.feeds.empty() && mix.first_feed >= 0) {
      const FeedResponses& feeds = planes.feeds.front();
      response = mix.scale * seen_by(feeds.at(mix.first_feed), feeds.at(mix.second_feed))[index];
    }
    // Files often hold their angles as floats.
    responses.push_back(std::abs(response) < 1e-6 ? 0 : response);
  }
  return responses;
}

}  // namespace

Responses responses_to(StokesParameter parameter, const io::Selection& selection,
                       std::size_t setup) {
  using enum StokesParameter;
  const Observation observation = {
      .correlations = selection.description.setups[setup].correlations,
      .pol_convention = selection.convention,
      .antennas = parameter == i ? std::vector<Antenna>() : selection.terms.antennas_for(true)};
  Responses responses = plain_responses(parameter, observation);
  for (const StokesParameter other : {i, q, u, v}) {
    if (parameter == i || other == parameter) continue;
    const Responses leaks = plain_responses(other, observation);
    std::complex<double> leak;
    for (std::size_t at = 0; at < leaks.size(); ++at) leak += std::conj(responses[at]) * leaks[at];
    if (std::abs(leak) > 2e-3) return Responses(responses.size());
  }
  return responses;
}

void require_stokes(StokesParameter parameter, const io::Selection& selection) {
  const bool polarised = parameter != StokesParameter::i;
  if (polarised && !selection.description.odd_feeds.empty()) {
    fail(ErrorKind::unsupported, "{}, so only Stokes I can be imaged",
         selection.description.odd_feeds);
  }
  std::set<std::string> lists;
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    if (selection.setups[setup].rows == 0) continue;
    const Responses responses = responses_to(parameter, selection, setup);
    if (std::ranges::any_of(responses, [](auto it) { return it != 0.0; })) return;
    std::string labels;
    for (const Correlation label : selection.description.setups[setup].labels)
      labels.append(labels.empty() ? "" : ", ").append(to_string(label));
    lists.insert(labels);
  }
  if (polarised) {
    fail(ErrorKind::unsupported, "Stokes {} cannot be made from the correlations {}{}",
         letter_of(parameter), fmt::join(lists, " or "),
         selection.description.feeds == io::FeedLayout::plain ? "" : " of feeds at these angles");
  }
  fail(ErrorKind::unsupported,
       "an image of Stokes I needs I itself or a parallel hand among the correlations");
}

}  // namespace skymodel::commands
