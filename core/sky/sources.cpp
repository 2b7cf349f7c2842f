#include "core/sky/sources.hpp"

#include <algorithm>
#include <numbers>
#include <random>
#include <utility>

#include "core/base/huge_pages.hpp"
#include "core/base/units.hpp"
#include "core/sky/brightness.hpp"
#include "core/sky/spectrum.hpp"

namespace skymodel {
namespace {

Ellipse ellipse_of(const Component& component, const Observation& observation) {
  const Shape& shape = component.shape;
  if (shape.kind == ShapeKind::point) return {};
  // For a Gaussian, the square root of pi^2 / (4 ln 2), for an exponent in base 2.
  double scale = shape.kind == ShapeKind::gaussian ? pi / (2 * std::numbers::ln2) : pi;
  if (shape.kind == ShapeKind::shapelet) scale = pi / std::sqrt(2 * std::numbers::ln2);
  Compass compass;
  if (shape.projected)
    compass = projected_axes(cosines_of(component.position, observation.phase_centre));
  if (shape.absolute) compass = compass_at(component.position, observation.phase_centre.value());
  const auto& [east, north] = compass;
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

/// Appends the table of the even or the odd orders, without their factor of i. False if there are
/// none.
bool append_shapelet(const std::vector<ShapeletTerm>& terms, bool odd, std::vector<double>& all) {
  // What turns a monic Hermite function into one of a shapelet: the root of 2^n / n!.
  std::array<double, limits::shapelet_order + 1> norms = {1};
  for (int n = 1; n <= limits::shapelet_order; ++n) norms[n] = norms[n - 1] * std::sqrt(2.0 / n);
  std::vector<std::vector<double>> rows;
  std::size_t columns = 0;
  for (const auto [n1, n2, value] : terms) {
    if (((n1 + n2) % 2 == 1) != odd) continue;
    rows.resize(std::max<std::size_t>(rows.size(), n1 + 1));
    rows[n1].resize(std::max<std::size_t>(rows[n1].size(), n2 + 1));
    columns = std::max(columns, rows[n1].size());
    // The second argument is minus the distance across.
    rows[n1][n2] += (((n1 + n2) / 2 + n2) % 2 == 0 ? value : -value) * norms[n1] * norms[n2];
  }
  if (rows.empty()) return false;
  all.insert(all.end(), {static_cast<double>(rows.size()), static_cast<double>(columns)});
  for (const std::vector<double>& row : rows) {
    all.push_back(static_cast<double>(row.size()));
    all.insert(all.end(), row.begin(), row.end());
  }
  return true;
}

Taper taper_of(ShapeKind shape, Smearing smearing) {
  if (smearing.any() || needs_direct_sum(shape)) return Taper::general;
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
  for (Batch& batch : batches) {
    if (batch.imaginary) batch.undo_real = -std::exchange(batch.undo_imag, batch.undo_real);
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
    return std::tuple(each->shape.kind, !has_curve(each->spectrum), each->spectrum.band_start);
  };
  if (!std::ranges::is_sorted(order, {}, kind_of)) std::ranges::stable_sort(order, {}, kind_of);

  reserve_huge(sources, order.size());
  reserve_huge(brightness, order.size());
  const auto [lowest, highest] = std::ranges::minmax(observation.frequencies);
  std::vector<Brightness> fluxes;
  for (const Component* component : order) {
    const Shape& shape = component->shape;
    const Source source = source_of(*component, observation);
    brightnesses_of(*component, {lowest, highest}, fluxes, terms);
    Batch kind = {.shape = shape.kind, .taper = taper_of(shape.kind, smearing)};
    if (shape.kind != ShapeKind::shapelet) {
      for (const Brightness& flux : fluxes) append(source, flux, kind);
      continue;
    }
    for (const bool odd : {false, true}) {
      kind.shapelet = static_cast<std::uint32_t>(shapelets.size());
      kind.imaginary = odd;
      if (!append_shapelet(*shape.terms, odd, shapelets)) continue;
      for (const Brightness& flux : fluxes) append(source, flux, kind);
    }
  }
  dither(batches);
  shared_bends = shared_bends_of(*this);
}

void Sources::append(const Source& source, const Brightness& flux, const Batch& kind) {
  if (batches.empty() || batches.back().count == batch_size || batches.back().shape != kind.shape ||
      batches.back().shapelet != kind.shapelet) {
    batches.push_back({.first = sources.size(),
                       .shape = kind.shape,
                       .taper = kind.taper,
                       .shapelet = kind.shapelet,
                       .imaginary = kind.imaginary});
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
    some.append(sources[member], flux, batch_of(member));
  }
  dither(some.batches);
  if (std::ranges::count(some.batches, ShapeKind::shapelet, &Batch::shape) > 0)
    some.shapelets = shapelets;
  some.shared_bends = shared_bends;
  return some;
}

std::complex<double> Sources::shape_factor(const Batch& batch, std::size_t source,
                                           const std::array<double, 3>& uvw) const {
  if (batch.shape == ShapeKind::point) return 1;
  const auto& [major, minor] = sources[source].ellipse;
  const double along = major[0] * uvw[0] + major[1] * uvw[1] + major[2] * uvw[2];
  const double across = minor[0] * uvw[0] + minor[1] * uvw[1] + minor[2] * uvw[2];
  const double radius_squared = along * along + across * across;
  if (batch.shape == ShapeKind::gaussian) return std::exp2(-radius_squared);
  if (is_round(batch.shape)) return round_profile(batch.shape, std::sqrt(radius_squared));
  const double profile = shapelet_profile(&shapelets[batch.shapelet], along, across);
  return batch.imaginary ? std::complex(0.0, profile) : profile;
}

bool Sources::float_suffices(double accuracy) const {
  // The worst case is a batch of coinciding sources, whose errors add up in step.
  // docs/internals/methods.md derives this figure.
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
