#include "core/sky/brightness.hpp"

#include <algorithm>
#include <map>

#include "core/sky/spectrum.hpp"

namespace skymodel {
namespace {

Stokes only(StokesParameter parameter, double value) {
  std::array<double, 4> values = {};
  values[static_cast<std::size_t>(parameter)] = value;
  return {values[0], values[1], values[2], values[3]};
}

Brightness flat_brightness(const Spectrum& spectrum, const Stokes& flux) {
  return {.weights = flux,
          .rotation_measure = spectrum.rotation_measure,
          .band_start = spectrum.band_start,
          .band_end = spectrum.band_end};
}

/// The other parameters keep their ratio to the `leading` one.
Brightness series_brightness(const Spectrum& spectrum, const Stokes& flux, StokesParameter leading,
                             std::vector<double>& all_terms) {
  Brightness brightness = flat_brightness(spectrum, flux);
  const std::vector<double>& terms = terms_of(spectrum, leading);
  if (terms.empty()) return brightness;
  brightness.law = spectrum.law;
  brightness.first_term = all_terms.size();
  brightness.term_count = static_cast<int>(terms.size());
  all_terms.insert(all_terms.end(), terms.begin(), terms.end());
  if (spectrum.law == SpectralLaw::logarithmic) {
    brightness.reference = std::log(spectrum.reference_frequency);
    return brightness;
  }
  brightness.reference = spectrum.reference_frequency;
  brightness.constant = value_of(flux, leading);
  const auto ratio = [&](StokesParameter parameter) -> double {
    if (parameter == leading) return 1;
    return brightness.constant == 0 ? 0 : value_of(flux, parameter) / brightness.constant;
  };
  using enum StokesParameter;
  brightness.weights = {ratio(i), ratio(q), ratio(u), ratio(v)};
  return brightness;
}

/// The slope at each of four or more knots of the not-a-knot cubic spline, from the steps between
/// the knots and the slopes of the chords.
std::vector<double> spline_slopes(const std::vector<double>& h, const std::vector<double>& chord) {
  const std::size_t last = h.size();
  const auto at_end = [&](std::size_t outer, std::size_t inner) {
    const double both = h[outer] + h[inner];
    return ((h[outer] + 2 * both) * h[inner] * chord[outer] + h[outer] * h[outer] * chord[inner]) /
           both;
  };
  // A tridiagonal system, eliminated as it is made.
  std::vector<double> upper = {(h[0] + h[1]) / h[1]};
  std::vector<double> slopes = {at_end(0, 1) / h[1]};
  const auto eliminate = [&](double below, double middle, double above, double right) {
    const double pivot = middle - below * upper.back();
    slopes.push_back((right - below * slopes.back()) / pivot);
    upper.push_back(above / pivot);
  };
  for (std::size_t k = 1; k < last; ++k) {
    eliminate(h[k], 2 * (h[k - 1] + h[k]), h[k - 1],
              3 * (h[k] * chord[k - 1] + h[k - 1] * chord[k]));
  }
  eliminate(h[last - 1] + h[last - 2], h[last - 2], 0, at_end(last - 1, last - 2));
  for (std::size_t k = last; k-- > 0;) slopes[k] -= upper[k] * slopes[k + 1];
  return slopes;
}

std::vector<SpectrumPiece> pieces_of(const FluxList& list, StokesParameter parameter) {
  const std::vector<double>& knots = list.frequencies;
  const auto flux = [&](std::size_t k) { return value_of(list.fluxes[k], parameter); };
  const std::size_t last = knots.size() - 1;
  std::vector<SpectrumPiece> pieces;
  using enum Interpolation;
  if (last == 0 || list.interpolation == nearest || list.interpolation == none) {
    for (std::size_t k = 0; k <= last; ++k) {
      const double start = k == 0 ? 0 : std::nextafter((knots[k - 1] + knots[k]) / 2, knots[k]);
      pieces.push_back({start, knots[k], 0, {flux(k)}});
    }
    return pieces;
  }

  std::vector<double> steps;
  std::vector<double> chords;
  for (std::size_t k = 0; k < last; ++k) {
    steps.push_back(knots[k + 1] - knots[k]);
    chords.push_back((flux(k + 1) - flux(k)) / steps[k]);
    pieces.push_back({knots[k], knots[k], 0, {flux(k), chords[k]}});
  }
  if (list.interpolation == spline && last >= 3) {
    const std::vector<double> slopes = spline_slopes(steps, chords);
    for (std::size_t k = 0; k < last; ++k) {
      const double excess = (slopes[k] + slopes[k + 1] - 2 * chords[k]) / steps[k];
      pieces[k].cubic = {flux(k), slopes[k], (chords[k] - slopes[k]) / steps[k] - excess,
                         excess / steps[k]};
    }
  }
  if (list.interpolation != power_law) return pieces;

  pieces.push_back({knots[last], knots[last], 0, {flux(last), chords.back()}});
  for (std::size_t k = 0; k <= last; ++k) {
    pieces[k].start -= entry_tolerance;
    const std::size_t low = std::min(k, last - 1);
    if (!(list.fluxes[low].i * list.fluxes[low + 1].i > 0)) continue;
    pieces[k].cubic[1] = 0;
    pieces[k].index =
        std::log(list.fluxes[low + 1].i / list.fluxes[low].i) / std::log1p(steps[low] / knots[low]);
  }
  return pieces;
}

/// It has only the pieces that the range needs.
Brightness list_brightness(const Spectrum& spectrum, StokesParameter parameter, double largest,
                           FrequencyRange range, std::vector<double>& all_terms) {
  Brightness brightness = flat_brightness(spectrum, only(parameter, 1));
  brightness.law = SpectralLaw::list;
  brightness.constant = largest;
  brightness.first_term = all_terms.size();
  const std::vector<SpectrumPiece> pieces = pieces_of(*spectrum.list, parameter);
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    const auto& [start, origin, index, cubic] = pieces[k];
    if (k + 1 < pieces.size() && pieces[k + 1].start <= range.lowest) continue;
    if (k > 0 && start > range.highest) break;
    all_terms.insert(all_terms.end(),
                     {start, origin, index, cubic[0], cubic[1], cubic[2], cubic[3]});
    brightness.term_count += SpectrumPiece::size;
  }
  return brightness;
}

}  // namespace

void brightnesses_of(const Component& component, FrequencyRange range,
                     std::vector<Brightness>& fluxes, std::vector<double>& all_terms) {
  const Spectrum& spectrum = component.spectrum;
  fluxes.clear();
  if (!spectrum.list && !spectrum.polarised_terms) {
    fluxes.push_back(series_brightness(spectrum, component.flux, spectrum.parameter, all_terms));
    return;
  }
  using enum StokesParameter;
  for (const StokesParameter parameter : {i, q, u, v}) {
    if (spectrum.list) {
      double largest = 0;
      for (const Stokes& flux : spectrum.list->fluxes)
        largest = std::max(largest, std::abs(value_of(flux, parameter)));
      if (largest > 0)
        fluxes.push_back(list_brightness(spectrum, parameter, largest, range, all_terms));
    } else if (const double flux = value_of(component.flux, parameter);
               flux != 0 || (spectrum.law == SpectralLaw::polynomial &&
                             !terms_of(spectrum, parameter).empty())) {
      fluxes.push_back(series_brightness(spectrum, only(parameter, flux), parameter, all_terms));
    }
  }
  if (fluxes.empty()) fluxes.push_back(flat_brightness(spectrum, {}));
}

/// A source that bends within a run goes to the direct sum. A cut saves it from that, but costs
/// every source about as much as four channels of the direct sum.
std::vector<double> shared_bends_of(const Sources& sources) {
  std::map<double, std::size_t> counts;
  for (const Brightness& source : sources.brightness) {
    if (source.law != SpectralLaw::list) continue;
    for (int term = SpectrumPiece::size; term < source.term_count; term += SpectrumPiece::size)
      ++counts[sources.terms[source.first_term + term]];
  }
  const std::size_t all = sources.brightness.size();
  std::erase_if(counts, [&](const auto& it) { return 100 * it.second < all; });
  std::vector<double> bends;
  for (const auto& [frequency, count] : counts) {
    if (2 * count > all || count * sources.channels.size() > 4 * all * counts.size())
      bends.push_back(frequency);
  }
  return bends;
}

Stokes flux_at_frequency(const Component& component, double frequency) {
  std::vector<Brightness> fluxes;
  std::vector<double> terms;
  brightnesses_of(component, {frequency, frequency}, fluxes, terms);
  Stokes sum;
  for (const Brightness& each : fluxes) {
    const auto [i, q, u, v] =
        each.at({frequency, std::log(frequency), frequency / speed_of_light}, terms.data());
    sum = {sum.i + i, sum.q + q, sum.u + u, sum.v + v};
  }
  return sum;
}

}  // namespace skymodel
