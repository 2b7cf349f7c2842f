#include "io/sky/healpix/sky_map.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <healpix_base.h>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/units.hpp"
#include "io/hash.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/readers.hpp"

namespace skymodel::io {
namespace {

double value_in_row(const std::vector<double>& column, std::size_t row) {
  return column[column.size() == 1 ? 0 : row];
}

bool any_in_row(const std::vector<double>& values, std::size_t row, std::size_t rows, auto test) {
  for (std::size_t at = row; at < values.size(); at += rows) {
    if (test(values[at])) return true;
  }
  return false;
}

Healpix_Base2 pixelisation_of(const SkyMap& map) {
  return {map.nside, map.nested ? NEST : RING, SET_NSIDE};
}

Component point_in(const SkyMap& map, const Healpix_Base2& pixelisation, std::size_t row) {
  Component point;
  map.fluxes.fill(point, row, 4 * pi / static_cast<double>(pixelisation.Npix()));
  const pointing centre =
      pixelisation.pix2ang(map.pixels.empty() ? static_cast<std::int64_t>(row) : map.pixels[row]);
  set_position(point, centre.phi, pi / 2 - centre.theta, map.frame);
  return point;
}

}  // namespace

bool FluxColumns::has_flux(std::size_t row) const {
  return std::ranges::any_of(stokes, [&](const std::vector<double>& values) {
    return any_in_row(values, row, rows, [](double it) { return it != 0; });
  });
}

void FluxColumns::clear(std::size_t row) {
  for (std::vector<double>& values : stokes) {
    for (std::size_t at = row; at < values.size(); at += rows) values[at] = 0;
  }
}

void FluxColumns::fill(Component& component, std::size_t row, double solid_angle) const {
  const auto flux_at = [&](std::size_t entry, double frequency) -> Stokes {
    const double scale = unit.janskys(frequency, solid_angle);
    const auto value = [&](const std::vector<double>& values) {
      return values.empty() ? 0 : scale * values[entry * rows + row];
    };
    return {value(stokes[0]), value(stokes[1]), value(stokes[2]), value(stokes[3])};
  };
  if (frequencies.empty()) {
    const double frequency = value_in_row(reference_frequencies, row);
    const double index = value_in_row(indices, row);
    component.flux = flux_at(0, frequency);
    if (index != 0) component.spectrum = {SpectralLaw::logarithmic, frequency, {index}};
    return;
  }
  FluxList list = {.interpolation = interpolation};
  list.frequencies.reserve(frequencies.size());
  list.fluxes.reserve(frequencies.size());
  for (std::size_t entry = 0; entry < frequencies.size(); ++entry) {
    const Stokes flux = flux_at(entry, frequencies[entry]);
    if (interpolation == Interpolation::spline && std::isnan(flux.i + flux.q + flux.u + flux.v))
      continue;
    list.frequencies.push_back(frequencies[entry]);
    list.fluxes.push_back(flux);
  }
  set_listed_fluxes(component, std::move(list));
}

void SkyMap::validate() const {
  constexpr std::int64_t largest_nside = 1 << 29;
  if (nside < 1 || nside > largest_nside ||
      (nested && !std::has_single_bit(static_cast<std::uint64_t>(nside)))) {
    fail(ErrorKind::input,
         "its nside is {}; it must be from 1 to {}, and a power of two if the map is nested", nside,
         largest_nside);
  }
  const std::int64_t all = 12 * nside * nside;
  if (pixels.empty() && std::cmp_not_equal(fluxes.rows, all)) {
    fail(ErrorKind::input, "it has {} pixels and does not say which, but an nside of {} has {}",
         fluxes.rows, nside, all);
  }
  for (const std::int64_t pixel : pixels) {
    if (pixel >= 0 && pixel < all) continue;
    fail(ErrorKind::input, "it lists pixel {}, but those of an nside of {} are from 0 to {}", pixel,
         nside, all - 1);
  }
}

void SkyMap::visit(const std::function<void(std::size_t, Component&&)>& take, std::size_t share,
                   std::size_t shares) const {
  const Healpix_Base2 pixelisation = pixelisation_of(*this);
  for (std::size_t row = 0; row < fluxes.rows; ++row) {
    Hash hash;
    hash.add({static_cast<double>(row), 0});
    if ((hash.short_value() * shares) >> 32 != share || !fluxes.has_flux(row)) continue;
    take(row, point_in(*this, pixelisation, row));
  }
}

Component SkyMap::point(std::size_t row) const {
  return point_in(*this, pixelisation_of(*this), row);
}

std::size_t SkyMap::count_points() const {
  std::size_t points = 0;
  for (std::size_t row = 0; row < fluxes.rows; ++row) points += fluxes.has_flux(row) ? 1 : 0;
  return points;
}

void add_map(ModelFile& model, SkyMap map, const ModelOptions& options) {
  constexpr std::size_t most_sampled = 1 << 14;
  map.validate();
  note_frame(model, map.frame);
  FluxColumns& fluxes = map.fluxes;
  const std::size_t stride = map.count_points() / most_sampled + 1;
  std::array<bool, 4> sampled = {};
  std::size_t points = 0;
  for (std::size_t row = 0; row < fluxes.rows; ++row) {
    if (!fluxes.has_flux(row)) continue;
    bool takes =
        points++ % stride == 0 || !std::isfinite(value_in_row(fluxes.indices, row) +
                                                 value_in_row(fluxes.reference_frequencies, row));
    for (std::size_t parameter = 0; parameter < sampled.size(); ++parameter) {
      // The sample has each parameter that the map has, and every pixel that may be invalid.
      takes |= any_in_row(fluxes.stokes[parameter], row, fluxes.rows, [&](double value) {
        return value != 0 && (!std::exchange(sampled[parameter], true) || !std::isfinite(value));
      });
    }
    if (!takes) continue;
    at_numbered("pixel", map.pixels.empty() ? row : map.pixels[row],
                [&] { add_component(model, map.point(row), options); });
    fluxes.clear(row);
  }
  if (map.count_points() > 0) model.map = std::make_shared<const SkyMap>(std::move(map));
}

}  // namespace skymodel::io
