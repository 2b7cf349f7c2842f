#include "core/sky/sources.hpp"

#include <algorithm>
#include <numbers>
#include <random>
#include <utility>

#include "core/base/huge_pages.hpp"
#include "core/base/units.hpp"

namespace skymodel {
namespace {

Ellipse ellipse_of(const Component& component, const Observation& observation) {
  const Shape& shape = component.shape;
  if (shape.kind == ShapeKind::point) return {};
  // For a Gaussian, the square root of pi^2 / (4 ln 2), for an exponent in base 2.
  const double scale = shape.kind == ShapeKind::gaussian ? pi / (2 * std::numbers::ln2) : pi;
  const auto [east, north] =
      shape.absolute ? compass_at(component.position, observation.phase_centre.value()) : Compass{};
  const double sine = std::sin(shape.position_angle);
  const double cosine = std::cos(shape.position_angle);
  Ellipse ellipse;
  for (int axis = 0; axis < 3; ++axis) {
    ellipse.major[axis] = scale * shape.major * (east[axis] * sine + north[axis] * cosine);
    ellipse.minor[axis] = scale * shape.minor * (east[axis] * cosine - north[axis] * sine);
  }
  return ellipse;
}

Source source_of(const Component& component, const Observation& observation) {
  Cosines direction = cosines_of(component.position, observation.phase_centre);
  if (observation.tracking == Tracking::unprojected) direction.n_minus_1 += 1;
  return {direction, ellipse_of(component, observation)};
}

Brightness brightness_of(const Component& component, std::vector<double>& all_terms) {
  const Spectrum& spectrum = component.spectrum;
  Brightness brightness = {.weights = component.flux,
                           .rotation_measure = spectrum.rotation_measure,
                           .band_start = spectrum.band_start,
                           .band_end = spectrum.band_end};
  if (spectrum.terms.empty()) return brightness;
  brightness.law = spectrum.law;
  brightness.first_term = all_terms.size();
  brightness.term_count = static_cast<int>(spectrum.terms.size());
  all_terms.insert(all_terms.end(), spectrum.terms.begin(), spectrum.terms.end());
  if (spectrum.law == SpectralLaw::logarithmic) {
    brightness.reference = std::log(spectrum.reference_frequency);
    return brightness;
  }
  brightness.reference = spectrum.reference_frequency;
  brightness.constant = value_of(component.flux, spectrum.parameter);
  const auto ratio = [&](StokesParameter parameter) -> double {
    if (parameter == spectrum.parameter) return 1;
    return brightness.constant == 0 ? 0 : value_of(component.flux, parameter) / brightness.constant;
  };
  using enum StokesParameter;
  brightness.weights = {ratio(i), ratio(q), ratio(u), ratio(v)};
  return brightness;
}

Taper taper_of(ShapeKind shape, Smearing smearing) {
  if (smearing.any() || is_round(shape)) return Taper::general;
  return shape == ShapeKind::gaussian ? Taper::gaussian : Taper::none;
}

EarthRotation earth_rotation_of(const Observation& observation) {
  const double dec = observation.phase_centre.value().dec;
  return {earth_radians_per_second * std::cos(dec), earth_radians_per_second * std::sin(dec),
          observation.tracking == Tracking::drift_scan ? 1.0 : 0.0};
}

/// The first batch stays plain, so that a small model gives exact values at zero phase.
void dither(std::vector<Batch>& batches) {
  std::mt19937_64 random;  // The default seed, so that results repeat.
  const auto uniform = [&] { return std::ldexp(static_cast<double>(random() >> 32), -32); };
  for (std::size_t index = 1; index < batches.size(); ++index) {
    Batch& batch = batches[index];
    batch.shift = uniform();
    batch.gain = 1 + uniform();
    const double size = std::exp2(batch.taper == Taper::none ? 0 : batch.shift) / batch.gain;
    batch.undo_real = size * std::cos(2 * pi * batch.shift);
    batch.undo_imag = -size * std::sin(2 * pi * batch.shift);
  }
}

}  // namespace

PreparedObservation::PreparedObservation(StokesPlanes needed, const Observation& observation,
                                         Smearing smearing)
    : planes(std::move(needed)),
      earth(smearing.time ? earth_rotation_of(observation) : EarthRotation{}) {
  for (const double frequency : observation.frequencies) {
    const double width = smearing.bandwidth ? observation.channel_widths[channels.size()] : 0;
    channels.push_back(
        {frequency, std::log(frequency), frequency / speed_of_light, width / speed_of_light});
  }
}

Sources::Sources(const SkyModel& model, const Observation& observation, Smearing smearing)
    : PreparedObservation(StokesPlanes(model.components, observation), observation, smearing) {
  if (planes.count == 0) return;

  std::vector<const Component*> order;
  order.reserve(model.components.size());
  for (const Component& component : model.components) order.push_back(&component);
  const auto kind_of = [](const Component* each) {
    return std::tuple(each->shape.kind, each->spectrum.terms.empty(), each->spectrum.band_start);
  };
  if (!std::ranges::is_sorted(order, {}, kind_of)) std::ranges::stable_sort(order, {}, kind_of);

  reserve_huge(sources, order.size());
  reserve_huge(brightness, order.size());
  for (const Component* component : order) {
    const ShapeKind shape = component->shape.kind;
    append(source_of(*component, observation), brightness_of(*component, terms), shape,
           taper_of(shape, smearing));
  }
  dither(batches);
}

void Sources::append(const Source& source, const Brightness& flux, ShapeKind shape, Taper taper) {
  if (batches.empty() || batches.back().count == batch_size || batches.back().shape != shape) {
    batches.push_back({.first = sources.size(), .shape = shape, .taper = taper});
  }
  batches.back().count += 1;
  batches.back().flat &= flux.term_count == 0 && flux.rotation_measure == 0 &&
                         flux.band_start <= 0 && std::isinf(flux.band_end);
  sources.push_back(source);
  brightness.push_back(flux);
}

const Batch& Sources::batch_of(std::size_t source) const {
  return *(std::ranges::upper_bound(batches, source, {}, &Batch::first) - 1);
}

Sources Sources::subset(const SourceIndices& members) const {
  Sources some(static_cast<const PreparedObservation&>(*this));
  for (const std::uint32_t member : members) {
    Brightness flux = brightness[member];
    const double* const own_terms =
        terms.data() + std::exchange(flux.first_term, some.terms.size());
    some.terms.insert(some.terms.end(), own_terms, own_terms + flux.term_count);
    some.append(sources[member], flux, batch_of(member).shape, batch_of(member).taper);
  }
  dither(some.batches);
  return some;
}

bool Sources::float_suffices(double accuracy) const {
  // The worst case is a batch of coinciding sources, whose errors add up in step. docs/methods.md
  // derives this figure.
  constexpr double tightest = 4e-6;
  // Fainter than this, products would leave float's normal range.
  constexpr double faintest = 1e-12;
  double brightest = 0;
  for (const Brightness& source : brightness) {
    for (int plane = 0; plane < planes.count; ++plane) {
      const double weight = value_of(source.weights, planes.stokes[plane]);
      brightest = std::max(brightest, std::abs(weight * source.constant));
    }
  }
  return accuracy >= tightest && brightest >= faintest;
}

}  // namespace skymodel
