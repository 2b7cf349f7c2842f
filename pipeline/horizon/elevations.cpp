#include "pipeline/horizon/elevations.hpp"

#include <algorithm>
#include <utility>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/sky/image/components.hpp"

namespace skymodel::io {
namespace {

/// More than the error of the rounded directions and times.
constexpr double elevation_margin = degree;

Vector3 rounded(Vector3 direction) {
  for (double& each : direction) each = std::round(each * 256) / 256;
  return direction;
}

double elevation_of(const Vector3& direction, const Vector3& zenith) {
  const double lengths = std::sqrt(sine_of_elevation(direction, direction)) *
                         std::sqrt(sine_of_elevation(zenith, zenith));
  return std::asin(std::clamp(sine_of_elevation(direction, zenith) / lengths, -1.0, 1.0));
}

/// No part of the sky is further from `centre`. It takes no sine, since every run pays for it.
double radius_about(const Direction& centre, const SkyModel& sky) {
  const double cos_dec = std::cos(centre.dec);
  double radius = 0;
  const auto reach = [&](double l, double m, const std::optional<Direction>& origin) {
    double angle = pi / 2 * std::sqrt(l * l + m * m);
    if (origin) {
      angle += std::abs(origin->dec - centre.dec) +
               std::abs(std::remainder(origin->ra - centre.ra, 2 * pi)) * cos_dec;
    }
    radius = std::max(radius, angle);
  };
  for (const Component& it : sky.components)
    reach(it.position.l, it.position.m, it.position.origin);
  for (const Image& it : sky.images) {
    for (const double x : {0.0, static_cast<double>(it.width)}) {
      for (const double y : {0.0, static_cast<double>(it.height)}) {
        reach(it.corner.l + x * it.step_x[0] + y * it.step_y[0],
              it.corner.m + x * it.step_x[1] + y * it.step_y[1], it.corner.origin);
      }
    }
  }
  return radius;
}

}  // namespace

void Elevations::survey() {
  if (std::exchange(surveyed_, true)) return;
  if (!verticals_) verticals_.emplace(selection_);
  const Verticals& verticals = *verticals_;
  if (!verticals.known()) return;

  constexpr double steps_in_a_day = 720;
  std::map<std::pair<std::size_t, double>, std::vector<bool>> antennas_by_step;
  auto step = antennas_by_step.end();
  selection_.visit_rows_without_uvw([&](const RowLabel& row, std::size_t) {
    if (!is_plausible_time(row.time)) return;
    const std::pair key(row.field, std::round(row.time * steps_in_a_day) / steps_in_a_day);
    if (step == antennas_by_step.end() || step->first != key) {
      step = antennas_by_step.try_emplace(key, verticals.size()).first;
    }
    step->second[verticals.index_of(row.antenna1)] = true;
    step->second[verticals.index_of(row.antenna2)] = true;
  });
  for (const auto& [key, used] : antennas_by_step) {
    const Field& field = selection_.description.fields[key.first];
    const std::vector<Vector3> zeniths = verticals.zeniths_at(key.second, field);
    for (std::size_t antenna = 0; antenna < used.size(); ++antenna) {
      if (used[antenna] && std::isfinite(zeniths[antenna][0]))
        zeniths_[&field].insert(rounded(zeniths[antenna]));
    }
  }
}

/// The lowest in the first field where it is below `limit`. Only the times and antennas that have
/// the phase centre at `lowest_centre` or above count.
std::optional<double> Elevations::elevation_below(double limit, const ModelFile& model,
                                                  double lowest_centre) {
  for (const Field* field : selection_.fields) {
    if (is_drifting(*field) || !field->centre) continue;
    const double highest_centre =
        limit + (model.map ? pi : radius_about(*field->centre, model.sky));
    if (highest_centre < lowest_centre) continue;
    survey();

    const Vector3 centre = skymodel::vector_towards(*field->centre);
    std::set<Vector3> directions;
    double lowest = limit;
    for (const Vector3& zenith : zeniths_[field]) {
      const double of_centre = elevation_of(centre, zenith);
      if (of_centre < lowest_centre || of_centre > highest_centre) continue;
      if (directions.empty()) {
        visit_components(model, [&](const Component& it) {
          directions.insert(rounded(vector_towards(it.position, *field)));
        });
      }
      for (const Vector3& it : directions) lowest = std::min(lowest, elevation_of(it, zenith));
    }
    if (lowest < limit) return lowest;
  }
  return {};
}

bool Elevations::may_be_cut(const ModelFile& model) {
  if (!selection_.has_horizon()) return false;
  if (!verticals_) verticals_.emplace(selection_);
  const Verticals& verticals = *verticals_;
  if (!verticals.known()) {
    if (selection_.horizon_is_implied) return false;
    fail(ErrorKind::input,
         "{}: --horizon needs the antennas' places on the Earth, and the file does not give them",
         selection_.description.path.string());
  }
  // An ApparentSky can then cut at the site's, and rows with one uvw still share a sum.
  const bool by_the_site =
      selection_.terms.has_beam() && selection_.horizon == 0.0 && verticals.agree_with_the_site();
  return (selection_.drifts() && !by_the_site) ||
         elevation_below(selection_.horizon.value() + elevation_margin, model, -pi / 2);
}

std::optional<Warning> Elevations::doubt_about(const ModelFile& model) {
  if (selection_.horizon) return {};
  // A phase centre that has set means flagged rows, or times and places that are not real.
  const auto lowest = elevation_below(-elevation_margin, model, elevation_margin);
  if (!lowest) return {};
  return warning("horizon",
                 "{}: some of it is below the horizon in some rows, down to {:.0f} degrees, and "
                 "counts there in full; give --horizon 0 to leave it out of those rows, or "
                 "--horizon none to keep it",
                 model.path.string(), *lowest / degree);
}

}  // namespace skymodel::io
