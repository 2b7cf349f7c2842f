#include "cpu/reference_jones.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"

namespace skymodel::cpu {
namespace {

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result = {};
  for (std::size_t row = 0; row < 2; ++row) {
    for (std::size_t column = 0; column < 2; ++column) {
      result[row][column] = a[row][0] * b[0][column] + a[row][1] * b[1][column];
    }
  }
  return result;
}

Matrix hermitian(const Matrix& a, double scale = 1) {
  return {{{scale * std::conj(a[0][0]), scale * std::conj(a[1][0])},
           {scale * std::conj(a[0][1]), scale * std::conj(a[1][1])}}};
}

/// Takes R and L back to north and east.
Matrix from_circular(const Matrix& response) {
  return product(hermitian(feed_matrix({}, false), 0.5), response);
}

std::array<double, 3> unit_vector(const Direction& it) {
  return {std::cos(it.dec) * std::cos(it.ra), std::cos(it.dec) * std::sin(it.ra), std::sin(it.dec)};
}

std::size_t nearest_facet(const SkyPlace& place, const std::vector<Facet>& facets,
                          const std::vector<std::array<double, 3>>& directions) {
  std::size_t nearest = facets.size();
  double least = INFINITY;
  for (std::size_t index = 0; index < facets.size(); ++index) {
    const auto& [x, y, z] = directions[index];
    const double chord =
        std::hypot(x - place.direction[0], y - place.direction[1], z - place.direction[2]);
    // A tie goes to the first, and rounding must not break it.
    if (!facets[index].patches.empty() || !(chord < least - 1e-14)) continue;
    least = chord;
    nearest = index;
  }
  if (nearest == facets.size()) fail(ErrorKind::input, "no facet has the patch '{}'", place.patch);
  return nearest;
}

void apply_term(const JonesTerm& term, JonesTerm::Request request, std::span<const SkyPlace> places,
                std::vector<Matrix>& responses) {
  const JonesTerm::Properties properties = term.properties();
  for (const Facet& facet : properties.facets)
    request.directions.push_back(unit_vector(facet.direction));
  if (properties.facets.empty()) {
    for (const SkyPlace& place : places) request.directions.push_back(place.direction);
  }
  const std::size_t elements = properties.scalar ? 1 : 4;
  std::vector<std::complex<double>> values(elements * request.directions.size());
  const JonesTerm::Table table(values.data(), {1, 1, elements, request.directions.size()});
  term.evaluate(request, table);
  if (!std::ranges::all_of(values, [](auto it) { return std::isfinite(std::norm(it)); }))
    fail(ErrorKind::input, "a Jones term has a value that is not finite");
  std::unordered_map<std::string_view, std::size_t> named;
  for (std::size_t facet = 0; facet < properties.facets.size(); ++facet) {
    for (const std::string& patch : properties.facets[facet].patches)
      named.try_emplace(patch, facet);
  }
  const auto facet_of = [&](const SkyPlace& place) {
    const auto found = named.find(place.patch);
    return found != named.end() ? found->second
                                : nearest_facet(place, properties.facets, request.directions);
  };
  for (std::size_t index = 0; index < places.size(); ++index) {
    const std::size_t direction = properties.facets.empty() ? index : facet_of(places[index]);
    const auto at = [&](std::size_t element) { return table(0, 0, element, direction); };
    Matrix own = properties.scalar ? Matrix{{{at(0), 0}, {0, at(0)}}}
                                   : Matrix{{{at(0), at(1)}, {at(2), at(3)}}};
    if (properties.circular) own = from_circular(product(own, feed_matrix({}, false)));
    responses[index] = product(own, responses[index]);
  }
}

}  // namespace

Matrix feed_matrix(const Antenna& antenna, bool linear) {
  const auto [x, y, r, l] = antenna.feed_angles;
  // Y is measured from east, so that at its nominal angle it sees exactly nothing of north.
  if (linear) return {{{std::cos(x), std::sin(x)}, {-std::sin(y - pi / 2), std::cos(y - pi / 2)}}};
  const std::complex<double> j(0, 1);
  const std::complex<double> right = std::polar(1.0, -r);
  const std::complex<double> left = std::polar(1.0, l);
  return {{{right, j * right}, {left, -j * left}}};
}

std::vector<Matrix> responses_of(const Observation& observation, std::int32_t antenna, double time,
                                 double frequency, std::span<const SkyPlace> places) {
  std::vector<Matrix> responses(places.size(), {{{1, 0}, {0, 1}}});
  if (places.empty()) return responses;
  const auto apply_terms = [&](bool with_facets) {
    for (const auto& term : observation.jones) {
      if (term->properties().facets.empty() == with_facets) continue;
      apply_term(*term, {time, {antenna}, {}, {frequency}}, places, responses);
    }
  };
  apply_terms(false);
  const Correlation kind = observation.correlations.front();
  if (!observation.antennas.empty() && kind > Correlation::v) {
    const Antenna& own = observation.antennas.at(antenna);
    const Matrix feeds =
        kind >= Correlation::xx ? feed_matrix(own, true) : from_circular(feed_matrix(own, false));
    for (Matrix& response : responses) response = product(feeds, response);
  }
  apply_terms(true);
  return responses;
}

StokesSum seen_through(const Matrix& p, const Stokes& flux, const Matrix& q) {
  const std::complex<double> j(0, 1);
  const Matrix brightness = {
      {{flux.i + flux.q, flux.u + j * flux.v}, {flux.u - j * flux.v, flux.i - flux.q}}};
  const Matrix seen = product(product(p, brightness), hermitian(q));
  return {(seen[0][0] + seen[1][1]) / 2.0, (seen[0][0] - seen[1][1]) / 2.0,
          (seen[0][1] + seen[1][0]) / 2.0, (seen[0][1] - seen[1][0]) / (2.0 * j)};
}

}  // namespace skymodel::cpu
