#include <cmath>

#include "commands/simulate/simulate.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

constexpr double midnight = 2460311.5;

Vector3 unit_cross_product(const Vector3& a, const Vector3& b) {
  const Vector3 c = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                     a[0] * b[1] - a[1] * b[0]};
  const double length = std::hypot(c[0], c[1], c[2]);
  return {c[0] / length, c[1] / length, c[2] / length};
}

Integration integration_at(double julian_date, const GeodeticPosition& site,
                           const Direction& centre) {
  const LocalSky sky(site, julian_date);
  const Direction seen = sky.observed(centre);
  // The v axis is the catalogue's north as it appears, so that l and m keep their meaning.
  const Direction northward = sky.observed({centre.ra, centre.dec + arcminute});
  const Vector3 w = sky.local_vector(seen);
  const Vector3 u = unit_cross_product(sky.local_vector(northward), w);
  return {julian_date,
          within_one_turn(seen.ra + sky.sidereal_time()),
          seen.dec,
          position_angle(seen, northward),
          {u, unit_cross_product(w, u), w}};
}

}  // namespace

Schedule track(Array array, Observation observation, std::size_t times, double interval) {
  Schedule schedule = {std::move(array), std::move(observation), 0, interval};
  const int antennas = static_cast<int>(schedule.array.antennas.size());
  for (int first = 0; first < antennas; ++first) {
    for (int second = first + 1; second < antennas; ++second) {
      schedule.pairs.emplace_back(first, second);
    }
  }

  const Direction centre = schedule.observation.phase_centre.value();
  constexpr double turns_per_day = 1.00273781191;
  const double to_go = LocalSky(schedule.array.site, midnight).observed(centre).ra;
  const double transit = midnight + within_one_turn(to_go) / (2 * pi) / turns_per_day;
  for (std::size_t time = 0; time < times; ++time) {
    const double seconds =
        (static_cast<double>(time) - static_cast<double>(times - 1) / 2) * interval;
    schedule.integrations.push_back(
        integration_at(transit + seconds / seconds_in_a_day, schedule.array.site, centre));
  }
  return schedule;
}

}  // namespace skymodel::io
