#include "core/sky/validate_component.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.hpp"
#include "core/base/limits.hpp"
#include "core/base/units.hpp"
#include "core/sky/brightness.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/spectrum.hpp"
#include "core/sky/validate.hpp"

// Comparisons are written so that NaN fails them.

namespace skymodel {
namespace {

void validate_position(const Position& position) {
  if (position.origin) validate(*position.origin);
  require(is_on_sky(position),
          "the component is off the sky: its direction cosines are ({:g}, {:g}), and their squares "
          "may sum to at most 1; check the offsets and their unit",
          position.l, position.m);
}

void validate_flux(const Stokes& flux) {
  for (const double value : {flux.i, flux.q, flux.u, flux.v}) {
    require(std::abs(value) <= limits::flux_jy,
            "the flux is {} Jy; it must be a finite number within {:g} Jy", value, limits::flux_jy);
  }
}

void validate_terms(const std::vector<double>& terms) {
  if (terms.size() > limits::spectral_terms) {
    fail(ErrorKind::unsupported, "the spectrum has {} terms; the limit is {}", terms.size(),
         limits::spectral_terms);
  }
  for (const double term : terms) {
    require(std::isfinite(term), "a spectral term is {}, not finite", term);
  }
}

void validate_list(const Spectrum& spectrum) {
  require(spectrum.law == SpectralLaw::list && spectrum.list && spectrum.terms.empty() &&
              !spectrum.polarised_terms,
          "a listed spectrum needs the law \"list\", a list of fluxes, and no terms");
  const std::vector<double>& frequencies = spectrum.list->frequencies;
  if (frequencies.size() > limits::listed_fluxes) {
    fail(ErrorKind::unsupported, "the spectrum lists {} fluxes; the limit is {}",
         frequencies.size(), limits::listed_fluxes);
  }
  require(
      !frequencies.empty() && frequencies.size() == spectrum.list->fluxes.size(),
      "the spectrum lists {} frequencies and {} fluxes; it needs one or more, and as many of each",
      frequencies.size(), spectrum.list->fluxes.size());
  double before = 0;
  for (const double frequency : frequencies) {
    validate_frequency(frequency, "a listed frequency");
    require(frequency > before,
            "the spectrum lists {} Hz after {} Hz; each must be higher than the last", frequency,
            before);
    before = frequency;
  }
  std::ranges::for_each(spectrum.list->fluxes, validate_flux);
}

void validate_shapelet(const Shape& shape) {
  require(shape.terms && !shape.terms->empty(), "the shapelet has no terms");
  for (const auto [n1, n2, value] : *shape.terms) {
    require(n1 >= 0 && n2 >= 0, "a shapelet's term has the orders {} and {}, below 0", n1, n2);
    if (std::max(n1, n2) > limits::shapelet_order) {
      fail(ErrorKind::unsupported, "a shapelet's term has the orders {} and {}; the limit is {}",
           n1, n2, limits::shapelet_order);
    }
    require(std::abs(value) <= limits::shapelet_term,
            "a shapelet's term is {}; it must be finite and within {:g}", value,
            limits::shapelet_term);
  }
}

void validate_shape(const Shape& shape) {
  if (shape.kind == ShapeKind::point) return;
  for (const double axis : {shape.major, shape.minor}) {
    require(axis >= 0 && axis <= 2 * pi, "an axis is {:g} degrees; it must be from 0 to 360",
            axis / degree);
  }
  require(std::isfinite(shape.position_angle), "the position angle is {}, not finite",
          shape.position_angle);
  if (shape.kind == ShapeKind::shapelet) validate_shapelet(shape);
}

/// A spectrum that was fitted at some frequencies can overflow at others.
void validate_flux_at(const Component& component, double frequency) {
  const Spectrum& spectrum = component.spectrum;
  if (spectrum.list || spectrum.polarised_terms) {
    return at_place(fmt::format("at {:g} Hz", frequency),
                    [&] { validate_flux(flux_at_frequency(component, frequency)); });
  }
  const std::vector<double>& terms = spectrum.terms;
  if (terms.empty()) return;
  const bool logarithmic = spectrum.law == SpectralLaw::logarithmic;
  const double ratio = frequency / spectrum.reference_frequency;
  const double x = logarithmic ? std::log(ratio) : ratio - 1;
  const double series = polynomial_value(terms, x) * x;
  const auto [i, q, u, v] = component.flux;
  const double largest = std::max({std::abs(i), std::abs(q), std::abs(u), std::abs(v)});
  const double flux = logarithmic ? largest * std::exp(series)
                                  : value_of(component.flux, spectrum.parameter) + series;
  require(std::abs(flux) <= limits::flux_jy,
          "its spectrum, given about {:g} Hz, reaches {:g} Jy at {:g} Hz; check the reference "
          "frequency and the terms",
          spectrum.reference_frequency, flux, frequency);
}

}  // namespace

void validate_frequency(double frequency, std::string_view what) {
  require(frequency > 0 && frequency <= limits::frequency_hz,
          "{} is {} Hz; it must be above 0 and at most {:g} Hz", what, frequency,
          limits::frequency_hz);
}

void validate_spectrum(const Spectrum& spectrum, const Stokes& flux) {
  require(std::abs(spectrum.rotation_measure) <= limits::rotation_measure,
          "the rotation measure is {} rad/m^2; it must be finite and within {:g}",
          spectrum.rotation_measure, limits::rotation_measure);
  require(spectrum.band_start < spectrum.band_end,
          "the spectrum's band starts at {} Hz, which is not below its end, {} Hz",
          spectrum.band_start, spectrum.band_end);
  if (spectrum.list || spectrum.law == SpectralLaw::list) return validate_list(spectrum);
  if (!has_curve(spectrum)) return;
  validate_terms(spectrum.terms);
  validate_frequency(spectrum.reference_frequency, "the spectrum's reference frequency");
  if (spectrum.polarised_terms) {
    std::ranges::for_each(*spectrum.polarised_terms, validate_terms);
  } else if (spectrum.law == SpectralLaw::polynomial && value_of(flux, spectrum.parameter) == 0 &&
             (flux.i != 0 || is_polarised(flux))) {
    fail(ErrorKind::input,
         "the other Stokes parameters keep their ratio to {0} along a polynomial spectrum, so {0} "
         "cannot be 0",
         "IQUV"[static_cast<int>(spectrum.parameter)]);
  }
}

void validate(const Component& component) {
  validate_flux(component.flux);
  validate_position(component.position);
  validate_spectrum(component.spectrum, component.flux);
  validate_shape(component.shape);
}

SpectrumCheck::SpectrumCheck(std::span<const double> frequencies)
    : frequencies_(frequencies.begin(), frequencies.end()) {
  std::ranges::sort(frequencies_);
}

void SpectrumCheck::validate(const Component& component) {
  if (component.spectrum.list) require_listed(component.spectrum);
  validate_flux_at(component, frequencies_.front());
  validate_flux_at(component, frequencies_.back());
}

void SpectrumCheck::require_listed(const Spectrum& spectrum) {
  const std::vector<double>& listed = spectrum.list->frequencies;
  const std::span used(std::ranges::lower_bound(frequencies_, spectrum.band_start),
                       std::ranges::lower_bound(frequencies_, spectrum.band_end));
  if (used.empty()) return;
  if (spectrum.list->interpolation == Interpolation::spline) {
    require(used.front() >= listed.front() - list_tolerance &&
                used.back() <= listed.back() + list_tolerance,
            "its fluxes are listed from {:.9g} to {:.9g} Hz and may not be extrapolated, but the "
            "channels are from {:.9g} to {:.9g} Hz",
            listed.front(), listed.back(), used.front(), used.back());
  }
  if (spectrum.list->interpolation != Interpolation::none || listed == complete_) return;
  for (const double frequency : used) {
    const auto entry = std::ranges::lower_bound(listed, frequency - list_tolerance);
    require(
        entry != listed.end() && *entry <= frequency + list_tolerance,
        "it has fluxes only at {} frequencies from {:.9g} to {:.9g} Hz, and none at the channel "
        "of {:.12g} Hz; make the model for the data's channels",
        listed.size(), listed.front(), listed.back(), frequency);
  }
  if (used.size() == frequencies_.size()) complete_ = listed;
}

}  // namespace skymodel
