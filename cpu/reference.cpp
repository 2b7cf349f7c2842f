#include "cpu/reference.hpp"

#include <algorithm>
#include <tuple>

#include "core/base/units.hpp"
#include "cpu/reference_component.hpp"

namespace skymodel::cpu {
namespace {

using Complex = std::complex<double>;

/// Takes direction cosines about an origin to those about the phase centre.
class Recentring {
 public:
  Recentring(const std::optional<Direction>& origin, const Observation& observation) {
    if (!origin) return;
    const long double dec = origin->dec;
    const long double centre_dec = observation.phase_centre.value().dec;
    const long double turn = static_cast<long double>(origin->ra) - observation.phase_centre->ra;
    dec_ = std::polar(1.0L, dec);
    centre_dec_ = std::polar(1.0L, centre_dec);
    tilt_ = std::polar(1.0L, dec - centre_dec);
    sin_turn_ = std::sin(turn);
    cos_turn_less_1_ = -2 * std::sin(turn / 2) * std::sin(turn / 2);
  }

  Reference::Lmn operator()(long double l, long double m) const {
    long double n = std::sqrt(std::max(0.0L, 1 - l * l - m * m));
    // What turning about the pole adds to the source's east and equatorward parts. Working with
    // the change, not the result, keeps the digits of a milliarcsecond.
    const long double equatorward = n * dec_.real() - m * dec_.imag();
    const long double more_east = l * cos_turn_less_1_ + equatorward * sin_turn_;
    const long double more_equatorward = equatorward * cos_turn_less_1_ - l * sin_turn_;
    std::tie(l, m, n) = std::tuple(
        l + more_east, m * tilt_.real() + n * tilt_.imag() - more_equatorward * centre_dec_.imag(),
        n * tilt_.real() - m * tilt_.imag() + more_equatorward * centre_dec_.real());
    const long double n_minus_1 = n > 0 ? -(l * l + m * m) / (1 + n) : n - 1;
    return {static_cast<double>(l), static_cast<double>(m), static_cast<double>(n_minus_1)};
  }

  Reference::Lmn of_pixel(const Image& image, std::size_t x, std::size_t y) const {
    const auto along = [&](std::size_t axis) {
      return static_cast<long double>(x) * image.step_x[axis] +
             static_cast<long double>(y) * image.step_y[axis];
    };
    return (*this)(image.corner.l + along(0), image.corner.m + along(1));
  }

 private:
  // The cosine and sine of each angle.
  std::complex<long double> dec_ = 1;
  std::complex<long double> centre_dec_ = 1;
  std::complex<long double> tilt_ = 1;
  long double sin_turn_ = 0;
  long double cos_turn_less_1_ = 0;
};

bool applies_at(const Image& image, double frequency) {
  return frequency >= image.band_start && frequency < image.band_end;
}

Stokes flux_at(const Image& image, std::size_t pixel, double frequency) {
  const auto value_of = [&](const std::vector<Image::Pixels>& terms) {
    double sum = 0;
    for (std::size_t power = terms.size(); power-- > 0;) {
      sum += (*terms[power])[pixel];
      if (power > 0) sum *= (frequency - image.reference_frequency) / image.frequency_scale;
    }
    return sum;
  };
  const auto& [i, q, u, v] = image.coefficients;
  return {value_of(i), value_of(q), value_of(u), value_of(v)};
}

bool has_flux(const Image& image, std::size_t pixel) {
  return std::ranges::any_of(image.coefficients, [&](const auto& terms) {
    return std::ranges::any_of(terms, [&](const auto& term) { return (*term)[pixel] != 0; });
  });
}

double power_of(const Stokes& flux) {
  return flux.i * flux.i + flux.q * flux.q + flux.u * flux.u + flux.v * flux.v;
}

void add_term(StokesSum& sum, const StokesSum& flux, Complex term) {
  for (std::size_t index = 0; index < sum.size(); ++index) sum[index] += flux[index] * term;
}

/// On the axes of the phase centre's frame.
std::array<double, 3> vector_of(const Reference::Lmn& direction, const Direction& centre) {
  const auto [l, m, n_minus_1] = direction;
  const double outward = (1 + n_minus_1) * std::cos(centre.dec) - m * std::sin(centre.dec);
  return {outward * std::cos(centre.ra) - l * std::sin(centre.ra),
          outward * std::sin(centre.ra) + l * std::cos(centre.ra),
          (1 + n_minus_1) * std::sin(centre.dec) + m * std::cos(centre.dec)};
}

double time_of(const VisibilityBlock& block, std::size_t row) {
  return block.times ? (*block.times)(row) : 0;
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

/// The mean of a phasor that turns evenly through `turns`, centred on zero.
double mean_over(double turns) {
  return turns == 0 ? 1 : std::sin(pi * turns) / (pi * turns);
}

/// One element of J_p B J_q^H.
Complex correlate(const StokesSum& stokes, Correlation correlation, const Antenna& one,
                  const Antenna& other, PolConvention rule) {
  using enum Correlation;
  if (correlation <= v) return stokes.at(static_cast<std::size_t>(correlation));
  const Complex j(0, 1);
  const Matrix brightness = {{{stokes[0] + stokes[1], stokes[2] + j * stokes[3]},
                              {stokes[2] - j * stokes[3], stokes[0] - stokes[1]}}};
  const auto is_one_of = [&](std::initializer_list<Correlation> some) {
    return std::ranges::count(some, correlation);
  };
  const bool linear = correlation >= xx;
  const auto first = feed_matrix(one, linear)[is_one_of({ll, lr, yy, yx})];
  const auto second = feed_matrix(other, linear)[is_one_of({ll, rl, yy, xy})];
  Complex sum = 0;
  for (std::size_t row = 0; row < 2; ++row) {
    sum += first[row] *
           (brightness[row][0] * std::conj(second[0]) + brightness[row][1] * std::conj(second[1]));
  }
  // A feed's power is real, and pyuvdata refuses an autocorrelation that is only nearly so.
  const auto is_real = [](Complex it) { return it.imag() == 0; };
  if (first == second && std::ranges::all_of(stokes, is_real)) sum = sum.real();
  // A circular feed's response has a factor of 1 / sqrt(2), which feed_matrix leaves out.
  return sum * (linear ? 1 : 0.5) * (rule == PolConvention::sum ? 0.5 : 1);
}

}  // namespace

Reference::Reference(SkyModel model, Observation observation, Smearing smearing)
    : model_(std::move(model)), observation_(std::move(observation)), smearing_(smearing) {
  for (const Component& component : model_.components) {
    const auto& [l, m, origin] = component.position;
    directions_.push_back(Recentring(origin, observation_)(l, m));
  }
}

bool Reference::visit_points(double frequency,
                             const std::function<bool(std::span<const Point>)>& visit) const {
  std::vector<Point> points;
  points.reserve(model_.components.size());
  for (const Component& each : model_.components)
    points.push_back({directions_[points.size()], component_flux(each, frequency), &each});
  if (!visit(points)) return false;
  for (const Image& image : model_.images) {
    if (!applies_at(image, frequency)) continue;
    const Recentring recentre(image.corner.origin, observation_);
    for (std::size_t y = 0; y < image.height; ++y) {
      points.clear();
      for (std::size_t x = 0; x < image.width; ++x) {
        const Stokes flux = flux_at(image, y * image.width + x, frequency);
        if (power_of(flux) > 0) points.push_back({recentre.of_pixel(image, x, y), flux});
      }
      if (!visit(points)) return false;
    }
  }
  return true;
}

std::vector<StokesSum> Reference::apparent_fluxes(std::span<const Point> points, double frequency,
                                                  const Baseline& baseline, double time) const {
  std::vector<StokesSum> fluxes;
  fluxes.reserve(points.size());
  if (observation_.jones.empty()) {
    for (const Point& it : points) fluxes.push_back({it.flux.i, it.flux.q, it.flux.u, it.flux.v});
    return fluxes;
  }
  std::vector<SkyPlace> places;
  places.reserve(points.size());
  for (const Point& it : points) {
    places.push_back({vector_of(it.direction, observation_.phase_centre.value()),
                      it.component != nullptr ? it.component->patch : std::string_view()});
  }
  const auto p = responses_of(observation_, baseline.antenna1, time, frequency, places);
  const auto q = responses_of(observation_, baseline.antenna2, time, frequency, places);
  for (std::size_t k = 0; k < points.size(); ++k) {
    StokesSum& flux = fluxes.emplace_back(seen_through(p[k], points[k].flux, q[k]));
    // Only rounding could make these complex.
    for (Complex& value : flux) value = p[k] == q[k] ? value.real() : value;
  }
  return fluxes;
}

double Reference::flux_power(double frequency, const Baseline& baseline, double time) const {
  double power = 0;
  visit_points(frequency, [&](std::span<const Point> points) {
    for (const StokesSum& flux : apparent_fluxes(points, frequency, baseline, time)) {
      for (const Complex value : flux) power += std::norm(value);
    }
    return true;
  });
  return power;
}

double Reference::longest_path(const Baseline& baseline) const {
  double longest = 0;
  const auto note = [&](const Lmn& it) {
    longest = std::max(longest, std::abs(baseline.u * it.l) + std::abs(baseline.v * it.m) +
                                    std::abs(baseline.w * it.n_minus_1));
  };
  std::ranges::for_each(directions_, note);
  for (const Image& image : model_.images) {
    const Recentring recentre(image.corner.origin, observation_);
    for (std::size_t y = 0; y < image.height; ++y) {
      std::size_t left = 0;
      while (left < image.width && !has_flux(image, y * image.width + left)) ++left;
      if (left == image.width) continue;
      std::size_t right = image.width - 1;
      while (!has_flux(image, y * image.width + right)) --right;
      note(recentre.of_pixel(image, left, y));
      note(recentre.of_pixel(image, right, y));
    }
  }
  return longest;
}

double Reference::smear(const Baseline& baseline, std::size_t channel, const Lmn& direction) const {
  const auto [u, v, w, interval, antenna1, antenna2] = baseline;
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

Complex Reference::fringe(const Baseline& baseline, std::size_t channel,
                          const Lmn& direction) const {
  const double frequency = observation_.frequencies[channel];
  const double u = baseline.u * frequency / speed_of_light;
  const double v = baseline.v * frequency / speed_of_light;
  const double w = baseline.w * frequency / speed_of_light;
  const auto [l, m, n_minus_1] = direction;
  const double unprojected = observation_.tracking == Tracking::unprojected ? 1 : 0;
  const double phase = 2 * pi * (u * l + v * m + w * (n_minus_1 + unprojected));
  return smear(baseline, channel, direction) * std::polar(1.0, phase);
}

StokesSum Reference::sum_of(std::span<const Point> points, std::size_t channel,
                            const Baseline& baseline, double time) const {
  const double frequency = observation_.frequencies[channel];
  const double u = baseline.u * frequency / speed_of_light;
  const double v = baseline.v * frequency / speed_of_light;
  const double w = baseline.w * frequency / speed_of_light;
  const std::vector<StokesSum> fluxes = apparent_fluxes(points, frequency, baseline, time);
  StokesSum sum = {};
  for (std::size_t k = 0; k < points.size(); ++k) {
    Complex term = fringe(baseline, channel, points[k].direction);
    if (const Component* const component = points[k].component) {
      const auto [l, m, n_minus_1] = points[k].direction;
      std::pair seen(u, v);
      if (component->shape.absolute) {
        seen = own_uv(component->position, points[k].direction, observation_.phase_centre.value(),
                      u, v, w);
      } else if (component->shape.projected && n_minus_1 != -1) {
        seen = {u - w * l / (1 + n_minus_1), v - w * m / (1 + n_minus_1)};
      }
      term *= envelope(component->shape, seen.first, seen.second);
    }
    add_term(sum, fluxes[k], term);
  }
  return sum;
}

void Reference::apply(const VisibilityBlock& block, Operation operation, Progress& progress) const {
  const auto shape = shape_of(block);
  const std::vector<Antenna>& antennas = observation_.antennas;
  const Antenna nominal;
  // With Jones terms, the feed angles are in the sums already.
  const bool turned = !antennas.empty() && observation_.jones.empty();
  for (std::size_t channel = 0; channel < shape[1]; ++channel) {
    const std::size_t own = block.first_channel + channel;
    std::vector<StokesSum> sums(shape[0]);
    const auto add_points = [&](std::span<const Point> points) {
      for (std::size_t row = 0; row < shape[0]; ++row) {
        const Baseline baseline = baseline_of(block, row);
        if (!baseline.usable()) continue;
        add_term(sums[row], sum_of(points, own, baseline, time_of(block, row)), 1);
        if (!progress.advance(points.size())) return false;
      }
      return true;
    };
    if (!visit_points(observation_.frequencies[own], add_points)) return;
    for (std::size_t row = 0; row < shape[0]; ++row) {
      const Baseline baseline = baseline_of(block, row);
      if (!baseline.usable()) continue;
      const Antenna& p = turned ? antennas.at(baseline.antenna1) : nominal;
      const Antenna& q = turned ? antennas.at(baseline.antenna2) : nominal;
      for (std::size_t correlation = 0; correlation < shape[2]; ++correlation) {
        const Complex model = correlate(sums[row], observation_.correlations[correlation], p, q,
                                        observation_.pol_convention);
        std::visit(
            [&](const auto& data) { store(data(row, channel, correlation), model, operation); },
            block.data);
      }
    }
  }
}

}  // namespace skymodel::cpu
