#include "pipeline/apparent_sky.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/base/parcel.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {
namespace {

Direction direction_at(double l, double m, const Direction& origin) {
  if (l == 0 && m == 0) return origin;
  const double n = std::sqrt(std::max(0.0, 1 - l * l - m * m));
  const double outward = n * std::cos(origin.dec) - m * std::sin(origin.dec);
  const double poleward = n * std::sin(origin.dec) + m * std::cos(origin.dec);
  return {origin.ra + std::atan2(l, outward), std::atan2(poleward, std::hypot(l, outward))};
}

}  // namespace

ApparentSky::ApparentSky(const SkyModel& model, const Description& file, Warn warn)
    : model_(model), file_(file), warn_(std::move(warn)) {
  places_.reserve(model.components.size());
  for (const Component& component : model.components) {
    const auto& [l, m, origin] = component.position;
    const Direction centre = direction_at(l, m, origin.value());
    const double east = arcsecond * std::sin(component.shape.position_angle);
    const double north = arcsecond * std::cos(component.shape.position_angle);
    places_.push_back({centre, component.shape.absolute
                                   ? direction_at(east, north, centre)
                                   : direction_at(l + east, m + north, *origin)});
  }
}

ApparentSky::View ApparentSky::seen_at(const Instant& instant, const Field& field) {
  LocalSky sky(file_.site.position, modified_julian_epoch, instant.time);
  sky.correct_to_ut1(ut1_lead(instant, sky.sidereal_time()));

  std::size_t count = 0;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    Place& place = places_[index];
    const Direction centre = sky.observed(place.centre);
    if (sky.local_vector(centre)[2] < 0) {
      place.has_set = true;
      continue;
    }
    // Assigned piece by piece, to copy no names and to reuse the memory of the spectral terms.
    const Component& given = model_.components[index];
    if (count == seen_.components.size()) seen_.components.emplace_back();
    Component& seen = seen_.components[count++];
    seen.position = {.origin = centre};
    seen.flux = given.flux;
    seen.spectrum = given.spectrum;
    seen.shape = given.shape;
    if (given.shape.kind == ShapeKind::point) continue;
    seen.shape.position_angle = position_angle(centre, sky.observed(place.ahead));
    seen.shape.absolute = true;
  }
  seen_.components.resize(count);
  ever_seen_ |= count > 0;
  return {seen_, centre_of(field, instant, sky)};
}

/// How much further the Earth has turned than UTC says, in radians.
double ApparentSky::ut1_lead(const Instant& instant, double sidereal_time_by_utc) {
  // Leap seconds keep UT1 - UTC within 0.9 s. Writers that don't know it put exactly 0.
  const double stated = file_.site.ut1_minus_utc;
  if (stated != 0 && std::abs(stated) < 1) return stated * earth_radians_per_second;
  const double lead = std::remainder(instant.sidereal_time - sidereal_time_by_utc, 2 * pi);
  const double seconds = lead / earth_radians_per_second;
  if (std::abs(seconds) < 1) return lead;
  warn_once(warned_of_ut1_,
            fmt::format("it has no Header/dut1, and {}, so UT1 is taken as UTC; that can put "
                        "sources up to 14 arcseconds from their places",
                        std::isfinite(seconds)
                            ? fmt::format("Header/lst_array is {:.4g} s from what its times and "
                                          "longitude give (check those)",
                                          seconds)
                            : "no Header/lst_array"));
  return 0;
}

Direction ApparentSky::centre_of(const Field& field, const Instant& instant, const LocalSky& sky) {
  if (field.phasing == Phasing::unprojected) return {0, file_.site.position.latitude};
  const Direction listed = sky.at_azimuth(field.azimuth, field.elevation);

  // The uvw were made from the rows' own angles. pyuvdata 3.2 mirrors those about the meridian.
  const double sidereal_time =
      std::isfinite(instant.sidereal_time) ? instant.sidereal_time : sky.sidereal_time();
  const Direction used = {std::remainder(instant.centre_ra - sidereal_time, 2 * pi),
                          instant.centre_dec};
  if (!std::isfinite(used.ra) || !(std::abs(used.dec) <= pi / 2)) return listed;
  const double distance = separation(listed, used);
  if (distance > arcminute) {
    warn_once(warned_of_centre_,
              fmt::format("the rows of field {} are phased {:.3g} degrees from the azimuth and "
                          "elevation in its catalogue; the model follows the rows",
                          to_string(field), distance / degree));
  }
  return used;
}

void ApparentSky::warn_once(bool& warned, std::string_view doubt) {
  if (!std::exchange(warned, true)) warn_(fmt::format("{}: {}", file_.path.string(), doubt));
}

void ApparentSky::pool(Communicator& comm) {
  std::vector<std::uint8_t> has_set(places_.size());
  std::ranges::transform(places_, has_set.begin(), &Place::has_set);
  reduce(comm, has_set, [](auto& any, const auto& more) {
    std::ranges::transform(any, more, any.begin(), std::logical_or());
  });
  for (std::size_t at = 0; at < places_.size(); ++at) places_[at].has_set = has_set[at] != 0;
  reduce(comm, ever_seen_, [](bool& any, bool other) { any = any || other; });
}

std::size_t ApparentSky::ever_below_horizon() const {
  return std::ranges::count(places_, true, &Place::has_set);
}

}  // namespace skymodel::io
