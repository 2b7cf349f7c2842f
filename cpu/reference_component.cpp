#include "cpu/reference_component.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <valarray>

#include "core/base/limits.hpp"
#include "core/base/units.hpp"
#include "core/sky/spectrum.hpp"

namespace skymodel::cpu {
namespace {

using Fluxes4 = std::valarray<double>;

Fluxes4 four_of(const Stokes& flux) {
  return {flux.i, flux.q, flux.u, flux.v};
}

/// The second derivative at each entry of a cubic spline. The third is the same on both sides of
/// the second entry, and of the last but one.
std::vector<Fluxes4> curvatures_of(const FluxList& list) {
  const std::size_t last = list.frequencies.size() - 1;
  const auto h = [&](std::size_t k) { return list.frequencies[k + 1] - list.frequencies[k]; };
  const auto chord = [&](std::size_t k) -> Fluxes4 {
    return (four_of(list.fluxes[k + 1]) - four_of(list.fluxes[k])) / h(k);
  };
  std::vector<std::array<double, 3>> rows(last);
  std::vector<Fluxes4> m(last + 1);
  for (std::size_t k = 1; k < last; ++k) {
    rows[k] = {h(k - 1), 2 * (h(k - 1) + h(k)), h(k)};
    m[k] = 6 * (chord(k) - chord(k - 1));
  }
  // The two ends are linear in their neighbours, and so leave the system.
  const double head = h(0) / h(1);
  const double tail = h(last - 1) / h(last - 2);
  rows[1][1] += h(0) * (1 + head);
  rows[1][2] -= h(0) * head;
  rows[last - 1][1] += h(last - 1) * (1 + tail);
  rows[last - 1][0] -= h(last - 1) * tail;
  for (std::size_t k = 2; k < last; ++k) {
    const double factor = rows[k][0] / rows[k - 1][1];
    rows[k][1] -= factor * rows[k - 1][2];
    m[k] -= factor * m[k - 1];
  }
  for (std::size_t k = last - 1; k > 0; --k) {
    if (k < last - 1) m[k] -= rows[k][2] * m[k + 1];
    m[k] /= rows[k][1];
  }
  m[0] = (1 + head) * m[1] - head * m[2];
  m[last] = (1 + tail) * m[last - 1] - tail * m[last - 2];
  return m;
}

Fluxes4 listed_flux(const FluxList& list, double frequency) {
  using enum Interpolation;
  const std::vector<double>& at = list.frequencies;
  if (at.size() == 1) return four_of(list.fluxes[0]);
  const double reach = frequency + (list.interpolation == power_law ? entry_tolerance : 0);
  std::size_t low = 0;
  while (low + 2 < at.size() && at[low + 1] <= reach) ++low;
  Fluxes4 below = four_of(list.fluxes[low]);
  Fluxes4 above = four_of(list.fluxes[low + 1]);
  if (list.interpolation == nearest || list.interpolation == none)
    return frequency <= (at[low] + at[low + 1]) / 2 ? below : above;
  if (list.interpolation == power_law && below[0] * above[0] > 0) {
    const double index = std::log(above[0] / below[0]) / std::log(at[low + 1] / at[low]);
    if (reach >= at[low + 1]) return above * std::pow(frequency / at[low + 1], index);
    return below * std::pow(frequency / at[low], index);
  }
  const double step = at[low + 1] - at[low];
  const double b = (frequency - at[low]) / step;
  const double a = 1 - b;
  Fluxes4 line = a * below + b * above;
  if (list.interpolation != spline || at.size() < 4) return line;
  const std::vector<Fluxes4> m = curvatures_of(list);
  return line + ((a * a * a - a) * m[low] + (b * b * b - b) * m[low + 1]) * (step * step / 6);
}

std::array<double, 4> flux_by_terms(const Component& component, double frequency) {
  const Spectrum& spectrum = component.spectrum;
  std::array flux = {component.flux.i, component.flux.q, component.flux.u, component.flux.v};
  if (!has_curve(spectrum)) return flux;
  const bool logarithmic = spectrum.law == SpectralLaw::logarithmic;
  const double ratio = frequency / spectrum.reference_frequency;
  const double x = logarithmic ? std::log(ratio) : ratio - 1;
  const auto series_of = [&](const std::vector<double>& terms) {
    double series = 0;
    for (std::size_t k = 0; k < terms.size(); ++k) series += terms[k] * std::pow(x, k + 1);
    return series;
  };
  if (spectrum.polarised_terms) {
    for (std::size_t k = 0; k < flux.size(); ++k) {
      const double series = series_of(k == 0 ? spectrum.terms : (*spectrum.polarised_terms)[k - 1]);
      flux[k] = logarithmic ? flux[k] * std::exp(series) : flux[k] + series;
    }
    return flux;
  }
  const double series = series_of(spectrum.terms);
  double& leading = flux.at(static_cast<std::size_t>(spectrum.parameter));
  if (!logarithmic && leading == 0) {
    leading = series;
  } else {
    const double scale = logarithmic ? std::exp(series) : (leading + series) / leading;
    for (double& value : flux) value *= scale;
  }
  return flux;
}

/// i^n B_n(t), for every order.
auto shapelet_basis(double t) {
  std::array<std::complex<double>, limits::shapelet_order + 1> basis;
  std::complex<double> turn = 1;
  double value = std::exp(-t * t / 2);
  double before = 0;
  for (int n = 0; n <= limits::shapelet_order; ++n) {
    basis[n] = turn * value;
    turn *= std::complex<double>(0, 1);
    const double next = std::sqrt(2.0 / (n + 1)) * t * value - std::sqrt(n / (n + 1.0)) * before;
    before = value;
    value = next;
  }
  return basis;
}

}  // namespace

Stokes component_flux(const Component& component, double frequency) {
  const Spectrum& spectrum = component.spectrum;
  if (frequency < spectrum.band_start || frequency >= spectrum.band_end) return {};
  std::array<double, 4> flux = {};
  if (spectrum.list) {
    const Fluxes4 listed = listed_flux(*spectrum.list, frequency);
    flux = {listed[0], listed[1], listed[2], listed[3]};
  } else {
    flux = flux_by_terms(component, frequency);
  }
  const double wavelength = speed_of_light / frequency;
  const auto linear = std::complex(flux[1], flux[2]) *
                      std::polar(1.0, 2 * spectrum.rotation_measure * wavelength * wavelength);
  return {flux[0], linear.real(), linear.imag(), flux[3]};
}

std::complex<double> envelope(const Shape& shape, double u, double v) {
  if (shape.kind == ShapeKind::point) return 1;
  const double angle = shape.position_angle;
  const double along = shape.major * (u * std::sin(angle) + v * std::cos(angle));
  const double across = shape.minor * (u * std::cos(angle) - v * std::sin(angle));
  if (shape.kind == ShapeKind::shapelet) {
    const double k = pi / std::sqrt(2 * std::numbers::ln2);
    const auto first = shapelet_basis(k * along);
    const auto second = shapelet_basis(-k * across);
    std::complex<double> sum = 0;
    for (const auto [n1, n2, value] : *shape.terms) sum += value * first.at(n1) * second.at(n2);
    return sum;
  }
  const double x = pi * std::hypot(along, across);
  if (shape.kind == ShapeKind::gaussian) return std::exp(-x * x / (4 * std::numbers::ln2));
  if (x < 1e-8) return 1;
  if (shape.kind == ShapeKind::ring) return j0(x);
  if (shape.kind == ShapeKind::disk) return 2 * j1(x) / x;
  return 3 * (x < 1 ? std::sph_bessel(1, x) : (std::sin(x) / x - std::cos(x)) / x) / x;
}

}  // namespace skymodel::cpu
