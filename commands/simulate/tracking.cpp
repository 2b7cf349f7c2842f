#include "commands/simulate/tracking.hpp"

#include <cmath>

#include <erfa.h>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

constexpr double midnight = 2460311.5;

struct SourceTerm {
  Vector3 direction;  ///< East, north and up.
  double hour_angle;
  double ra;
  double dec;
};

/// The sky from the site at one time, without refraction.
class LocalSky {
 public:
  LocalSky(const Array& array, double julian_date) {
    if (eraApco13(julian_date, 0, 0, array.longitude, array.latitude, array.altitude, 0, 0, 0, 0, 0,
                  0, &parameters_, &equation_of_origins_) < 0) {
      fail(ErrorKind::usage, "the Julian date {} is out of range", julian_date);
    }
  }

  SourceTerm sight(double ra, double dec) {
    double intermediate_ra = 0;
    double intermediate_dec = 0;
    eraAtciqz(ra, dec, &parameters_, &intermediate_ra, &intermediate_dec);
    double azimuth = 0;
    double zenith = 0;
    SourceTerm seen = {};
    eraAtioq(intermediate_ra, intermediate_dec, &parameters_, &azimuth, &zenith, &seen.hour_angle,
             &seen.dec, &seen.ra);
    seen.ra = eraAnp(seen.ra - equation_of_origins_);
    seen.direction = {std::sin(zenith) * std::sin(azimuth), std::sin(zenith) * std::cos(azimuth),
                      std::cos(zenith)};
    return seen;
  }

 private:
  eraASTROM parameters_ = {};
  double equation_of_origins_ = 0;
};

Pointing point_at(const Direction& centre, const Array& array, double julian_date) {
  LocalSky sky(array, julian_date);
  SourceTerm seen = sky.sight(centre.ra, centre.dec);
  // The v axis is the catalogue's north as it appears, so that l and m keep their meaning.
  SourceTerm northward = sky.sight(centre.ra, centre.dec + arcminute);

  Pointing pointing = {julian_date, seen.ra, seen.dec,
                       eraPas(seen.ra, seen.dec, northward.ra, northward.dec)};
  auto& [u, v, w] = pointing.axes;
  w = seen.direction;
  eraPxp(northward.direction.data(), w.data(), u.data());
  double length = 0;
  eraPn(u.data(), &length, u.data());
  eraPxp(w.data(), u.data(), v.data());
  return pointing;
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
  const double to_go = -LocalSky(schedule.array, midnight).sight(centre.ra, centre.dec).hour_angle;
  const double transit = midnight + eraAnp(to_go) / (2 * pi) / turns_per_day;
  for (std::size_t time = 0; time < times; ++time) {
    const double seconds =
        (static_cast<double>(time) - static_cast<double>(times - 1) / 2) * interval;
    schedule.pointings.push_back(
        point_at(centre, schedule.array, transit + seconds / seconds_in_a_day));
  }
  return schedule;
}

}  // namespace skymodel::io
