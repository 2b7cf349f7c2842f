#include "cpu/reference.hpp"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "core/units.hpp"

namespace skymodel::cpu {
namespace {

using Complex = std::complex<double>;

Reference::Lmn lmn_of(const Position& position, const Observation& observation) {
  long double l = position.l;
  long double m = position.m;
  long double n = std::sqrt(std::max(0.0L, 1 - l * l - m * m));
  if (position.origin) {
    const long double ra = position.origin->ra;
    const long double dec = position.origin->dec;
    const long double centre_dec = observation.phase_centre.value().dec;
    const long double turn = ra - observation.phase_centre->ra;
    // What turning about the pole adds to the source's east and equatorward parts. Working with
    // the change, not the result, keeps the digits of a milliarcsecond.
    const long double equatorward = n * std::cos(dec) - m * std::sin(dec);
    const long double cos_less_1 = -2 * std::sin(turn / 2) * std::sin(turn / 2);
    const long double more_east = l * cos_less_1 + equatorward * std::sin(turn);
    const long double more_equatorward = equatorward * cos_less_1 - l * std::sin(turn);
    const long double tilt = dec - centre_dec;
    std::tie(l, m, n) = std::tuple(
        l + more_east,
        m * std::cos(tilt) + n * std::sin(tilt) - more_equatorward * std::sin(centre_dec),
        n * std::cos(tilt) - m * std::sin(tilt) + more_equatorward * std::cos(centre_dec));
  }
  const long double n_minus_1 = n > 0 ? -(l * l + m * m) / (1 + n) : n - 1;
  return {static_cast<double>(l), static_cast<double>(m), static_cast<double>(n_minus_1)};
}

Stokes flux_at(const Component& component, double frequency) {
  const SpectralLaw law = component.spectrum.law;
  const double reference_frequency = component.spectrum.reference_frequency;
  const std::vector<double>& terms = component.spectrum.terms;
  const auto [i, q, u, v] = component.flux;
  if (terms.empty()) return component.flux;
  const double ratio = frequency / reference_frequency;
  const double x = law == SpectralLaw::logarithmic ? std::log(ratio) : ratio - 1;
  double series = 0;
  for (std::size_t k = 0; k < terms.size(); ++k) series += terms[k] * std::pow(x, k + 1);
  if (law == SpectralLaw::polynomial && i == 0) return {series, 0, 0, 0};
  const double scale = law == SpectralLaw::logarithmic ? std::exp(series) : (i + series) / i;
  return {i * scale, q * scale, u * scale, v * scale};
}

/// u and v are in wavelengths.
double envelope(const Shape& shape, double u, double v) {
  if (shape.kind == ShapeKind::point) return 1;
  const double angle = shape.position_angle;
  const double along = shape.major * (u * std::sin(angle) + v * std::cos(angle));
  const double across = shape.minor * (u * std::cos(angle) - v * std::sin(angle));
  return std::exp(-pi * pi / (4 * std::numbers::ln2) * (along * along + across * across));
}

Complex correlate(const std::array<Complex, 4>& stokes, Correlation product, PolConvention rule) {
  const auto& [i, q, u, v] = stokes;
  const Complex j(0, 1);
  const double share = rule == PolConvention::sum ? 0.5 : 1;
  // clang-format off
  switch (product) {
    case Correlation::i: return i;
    case Correlation::q: return q;
    case Correlation::u: return u;
    case Correlation::v: return v;
    case Correlation::rr: return share * (i + v);
    case Correlation::ll: return share * (i - v);
    case Correlation::rl: return share * (q + j * u);
    case Correlation::lr: return share * (q - j * u);
    case Correlation::xx: return share * (i + q);
    case Correlation::yy: return share * (i - q);
    case Correlation::xy: return share * (u + j * v);
    case Correlation::yx: return share * (u - j * v);
  }
  // clang-format on
  return {};
}

}  // namespace

Reference::Reference(SkyModel model, Observation observation)
    : model_(std::move(model)), observation_(std::move(observation)) {
  for (const Component& component : model_.components) {
    directions_.push_back(lmn_of(component.position, observation_));
  }
}

std::vector<Stokes> Reference::fluxes(double frequency) const {
  std::vector<Stokes> result;
  result.reserve(model_.components.size());
  for (const Component& each : model_.components) result.push_back(flux_at(each, frequency));
  return result;
}

void Reference::apply(const VisibilityBlock& block, Operation operation, Progress& progress) const {
  const auto shape = shape_of(block);
  for (std::size_t channel = 0; channel < shape[1]; ++channel) {
    const double frequency = observation_.frequencies[block.first_channel + channel];
    const std::vector<Stokes> flux = fluxes(frequency);
    for (std::size_t row = 0; row < shape[0]; ++row) {
      const Baseline baseline = baseline_of(block, row);
      if (!baseline.usable()) continue;
      const double u = baseline.u * frequency / speed_of_light;
      const double v = baseline.v * frequency / speed_of_light;
      const double w = baseline.w * frequency / speed_of_light;

      std::array<Complex, 4> sum = {};
      for (std::size_t k = 0; k < flux.size(); ++k) {
        const auto [l, m, n_minus_1] = directions_[k];
        const double phase = 2 * pi * (u * l + v * m + w * n_minus_1);
        const Complex term = std::polar(envelope(model_.components[k].shape, u, v), phase);
        sum[0] += flux[k].i * term;
        sum[1] += flux[k].q * term;
        sum[2] += flux[k].u * term;
        sum[3] += flux[k].v * term;
      }

      for (std::size_t product = 0; product < shape[2]; ++product) {
        const Complex model =
            correlate(sum, observation_.correlations[product], observation_.convention);
        std::visit([&](const auto& data) { store(data(row, channel, product), model, operation); },
                   block.data);
      }
      if (!progress.advance(flux.size())) return;
    }
  }
}

}  // namespace skymodel::cpu
