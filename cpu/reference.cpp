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
  const Spectrum& spectrum = component.spectrum;
  if (frequency < spectrum.band_start || frequency >= spectrum.band_end) return {};
  std::array flux = {component.flux.i, component.flux.q, component.flux.u, component.flux.v};
  if (!spectrum.terms.empty()) {
    const bool logarithmic = spectrum.law == SpectralLaw::logarithmic;
    const double ratio = frequency / spectrum.reference_frequency;
    const double x = logarithmic ? std::log(ratio) : ratio - 1;
    double series = 0;
    for (std::size_t k = 0; k < spectrum.terms.size(); ++k) {
      series += spectrum.terms[k] * std::pow(x, k + 1);
    }
    double& leading = flux.at(static_cast<std::size_t>(spectrum.parameter));
    if (!logarithmic && leading == 0) {
      leading = series;
    } else {
      const double scale = logarithmic ? std::exp(series) : (leading + series) / leading;
      for (double& value : flux) value *= scale;
    }
  }
  const double wavelength = speed_of_light / frequency;
  const Complex linear = Complex(flux[1], flux[2]) *
                         std::polar(1.0, 2 * spectrum.rotation_measure * wavelength * wavelength);
  return {flux[0], linear.real(), linear.imag(), flux[3]};
}

/// The u and v that a phase centre on the component would have.
std::pair<double, double> own_uv(const Position& position, const Reference::Lmn& direction,
                                 const Direction& centre, double u, double v, double w) {
  const auto [l, m, n_minus_1] = direction;
  const double towards_equator = (1 + n_minus_1) * std::cos(centre.dec) - m * std::sin(centre.dec);
  const double towards_pole = (1 + n_minus_1) * std::sin(centre.dec) + m * std::cos(centre.dec);
  const double dec = std::atan2(towards_pole, std::hypot(l, towards_equator));
  const double ra = position.l == 0 && position.m == 0
                        ? position.origin.value_or(centre).ra - centre.ra
                        : std::atan2(l, towards_equator);
  const double x = w * std::cos(centre.dec) - v * std::sin(centre.dec);
  const double z = w * std::sin(centre.dec) + v * std::cos(centre.dec);
  return {u * std::cos(ra) - x * std::sin(ra),
          z * std::cos(dec) - (x * std::cos(ra) + u * std::sin(ra)) * std::sin(dec)};
}

/// u and v are in wavelengths.
double envelope(const Shape& shape, double u, double v) {
  if (shape.kind == ShapeKind::point) return 1;
  const double angle = shape.position_angle;
  const double x = pi * std::hypot(shape.major * (u * std::sin(angle) + v * std::cos(angle)),
                                   shape.minor * (u * std::cos(angle) - v * std::sin(angle)));
  if (shape.kind == ShapeKind::gaussian) return std::exp(-x * x / (4 * std::numbers::ln2));
  if (x < 1e-8) return 1;
  if (shape.kind == ShapeKind::ring) return j0(x);
  if (shape.kind == ShapeKind::disk) return 2 * j1(x) / x;
  return 3 * (x < 1 ? std::sph_bessel(1, x) : (std::sin(x) / x - std::cos(x)) / x) / x;
}

/// The mean of a phasor that turns evenly through `turns`, centred on zero.
double mean_over(double turns) {
  return turns == 0 ? 1 : std::sin(pi * turns) / (pi * turns);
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

Reference::Reference(SkyModel model, Observation observation, Smearing smearing)
    : model_(std::move(model)), observation_(std::move(observation)), smearing_(smearing) {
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

double Reference::smear(const Baseline& baseline, std::size_t channel, const Lmn& direction) const {
  const auto [u, v, w, interval] = baseline;
  const auto [l, m, n_minus_1] = direction;
  const double n = 1 + n_minus_1;
  double factor = 1;
  if (smearing_.bandwidth) {
    const double path =
        u * l + v * m + w * (observation_.tracking == Tracking::unprojected ? n : n_minus_1);
    factor *= mean_over(observation_.channel_widths[channel] * path / speed_of_light);
  }
  if (smearing_.time) {
    const double dec = observation_.phase_centre.value().dec;
    const double du = w * std::cos(dec) - v * std::sin(dec);
    const double dv = u * std::sin(dec);
    const double dw = -u * std::cos(dec);
    const double path_per_radian =
        du * l + dv * m + dw * (observation_.tracking == Tracking::sidereal ? n_minus_1 : n);
    factor *= mean_over(path_per_radian * earth_radians_per_second * interval *
                        observation_.frequencies[channel] / speed_of_light);
  }
  return factor;
}

void Reference::apply(const VisibilityBlock& block, Operation operation, Progress& progress) const {
  const auto shape = shape_of(block);
  const double unprojected = observation_.tracking == Tracking::unprojected ? 1 : 0;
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
        const Component& component = model_.components[k];
        const auto [l, m, n_minus_1] = directions_[k];
        const auto [east, north] = component.shape.absolute
                                       ? own_uv(component.position, directions_[k],
                                                observation_.phase_centre.value(), u, v, w)
                                       : std::pair(u, v);
        const double phase = 2 * pi * (u * l + v * m + w * (n_minus_1 + unprojected));
        const Complex term = envelope(component.shape, east, north) *
                             smear(baseline, block.first_channel + channel, directions_[k]) *
                             std::polar(1.0, phase);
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
