#include "io/sky/component_parts.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"

namespace skymodel::io {

double reference_frequency(double stated, const ModelOptions& options, std::string_view needed_by) {
  if (stated != 0 && !std::isnan(stated)) return stated;
  if (options.ref_freq) return *options.ref_freq;
  fail(ErrorKind::input, "{} needs a frequency, and the file gives none; give --ref-freq",
       needed_by);
}

Spectrum logarithmic_spectrum(std::vector<double> terms, double frequency,
                              const ModelOptions& options) {
  if (options.default_index && (terms.empty() || std::isnan(terms.front())))
    terms = {*options.default_index};
  while (!terms.empty() && terms.back() == 0) terms.pop_back();
  if (terms.empty()) return {};
  // Such a component is refused or left out for its index, whatever its frequency.
  if (!std::isnan(terms.front()))
    frequency = reference_frequency(frequency, options, "a spectral index");
  return {SpectralLaw::logarithmic, frequency, std::move(terms)};
}

void set_listed_fluxes(Component& component, FluxList list) {
  const std::vector<double>& frequencies = list.frequencies;
  if (frequencies.empty()) {
    component.flux.i = NAN;
    return;
  }
  const auto is_nan = [](double it) { return std::isnan(it); };
  if (!std::ranges::is_sorted(frequencies) && std::ranges::none_of(frequencies, is_nan)) {
    std::vector<std::size_t> order(frequencies.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t it) { return frequencies[it]; });
    FluxList sorted = {.interpolation = list.interpolation};
    for (const std::size_t entry : order) {
      sorted.frequencies.push_back(frequencies[entry]);
      sorted.fluxes.push_back(list.fluxes[entry]);
    }
    list = std::move(sorted);
  }
  const std::size_t middle = (frequencies.size() - 1) / 2;
  component.flux = list.fluxes[middle];
  component.spectrum = {.law = SpectralLaw::list, .reference_frequency = frequencies[middle]};
  component.spectrum.list = std::make_shared<const FluxList>(std::move(list));
}

void set_rotation_measure(Component& component, double rotation_measure, double frequency,
                          const ModelOptions& options) {
  Stokes& flux = component.flux;
  if (rotation_measure == 0 || (flux.q == 0 && flux.u == 0)) return;
  const double wavelength =
      speed_of_light / reference_frequency(frequency, options, "a rotation measure");
  const auto linear = std::complex(flux.q, flux.u) *
                      std::exp(std::complex(0.0, -2 * rotation_measure * wavelength * wavelength));
  flux.q = linear.real();
  flux.u = linear.imag();
  component.spectrum.rotation_measure = rotation_measure;
}

Shape gaussian_or_point(double major, double minor, double position_angle) {
  if ((major == 0 && minor == 0) || (std::isnan(major) && std::isnan(minor))) return {};
  const bool needs_no_angle = major == minor && std::isnan(position_angle);
  return {ShapeKind::gaussian, major, minor, needs_no_angle ? 0 : position_angle};
}

}  // namespace skymodel::io
