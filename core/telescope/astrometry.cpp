#include "core/telescope/astrometry.hpp"

#include <cmath>

#include <erfa.h>
#include <erfam.h>

#include "core/base/fail.hpp"

namespace skymodel {
namespace {

constexpr double b1950 = 33281.92346;  ///< As a Modified Julian Date.

Direction direction_along(Vector3 vector) {
  Direction direction;
  eraC2s(vector.data(), &direction.ra, &direction.dec);
  return direction;
}

}  // namespace

Vector3 vector_towards(const Direction& direction) {
  Vector3 vector = {};
  eraS2c(direction.ra, direction.dec, vector.data());
  return vector;
}

Vector3 itrf_position(const GeodeticPosition& site) {
  Vector3 position = {};
  eraGd2gc(ERFA_WGS84, site.longitude, site.latitude, site.altitude, position.data());
  return position;
}

Vector3 itrf_from_local(const GeodeticPosition& site, const Vector3& local) {
  const auto [east, north, up] = local;
  const double outward = up * std::cos(site.latitude) - north * std::sin(site.latitude);
  return {outward * std::cos(site.longitude) - east * std::sin(site.longitude),
          outward * std::sin(site.longitude) + east * std::cos(site.longitude),
          up * std::sin(site.latitude) + north * std::cos(site.latitude)};
}

Vector3 vertical_at(Vector3 position) {
  GeodeticPosition site;
  eraGc2gd(ERFA_WGS84, position.data(), &site.longitude, &site.latitude, &site.altitude);
  return itrf_from_local(site, {0, 0, 1});
}

std::vector<Vector3> celestial_from_itrf(std::vector<Vector3> vectors, double time, Frame frame) {
  // NOLINTBEGIN(modernize-avoid-c-arrays): ERFA takes them.
  double itrf_from_j2000[3][3];
  double b1950_from_j2000[3][3];
  // NOLINTEND(modernize-avoid-c-arrays)
  eraC2t00b(ERFA_DJM0, time, ERFA_DJM0, time, 0, 0, itrf_from_j2000);
  eraPmat76(ERFA_DJM0, b1950, b1950_from_j2000);
  for (Vector3& vector : vectors) {
    eraTrxp(itrf_from_j2000, vector.data(), vector.data());
    if (frame == Frame::b1950) eraRxp(b1950_from_j2000, vector.data(), vector.data());
  }
  return vectors;
}

EarthOrientation::EarthOrientation(const Axes& axes, double time) : rotation_(), pole_() {
  // These take far longer than all the rest, and a term is asked for one time again and again.
  thread_local double latest = NAN;
  thread_local eraASTROM earth = {};
  if (time != latest) {
    double origins = 0;
    eraApci13(ERFA_DJM0, time, &earth, &origins);
    latest = time;
  }
  // NOLINTBEGIN(modernize-avoid-c-arrays): ERFA takes them.
  double to_itrf[3][3];
  double precession[3][3];
  // NOLINTEND(modernize-avoid-c-arrays)
  eraCr(earth.bpn, to_itrf);
  eraRz(eraEra00(ERFA_DJM0, time + axes.ut1_minus_utc / ERFA_DAYSEC), to_itrf);
  if (axes.tracking == Tracking::sidereal) eraRxp(to_itrf, earth.v, velocity_.data());
  if (axes.frame == Frame::b1950) {
    eraPmat76(ERFA_DJM0, b1950, precession);
    eraTr(precession, precession);
    eraRxr(to_itrf, precession, to_itrf);
  }
  pole_ = {to_itrf[0][2], to_itrf[1][2], to_itrf[2][2]};
  if (axes.tracking != Tracking::sidereal) {
    eraIr(to_itrf);
    eraRz(-axes.longitude, to_itrf);
  }
  for (std::size_t row = 0; row < 3; ++row) eraCp(to_itrf[row], rotation_[row].data());
}

Vector3 EarthOrientation::apparent(const Vector3& direction) const {
  // Aberration to first order, which is good to 1e-8.
  Vector3 seen = velocity_;
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      seen[row] += rotation_[row][axis] * direction[axis];
  }
  const double scale = 1 / std::sqrt(seen[0] * seen[0] + seen[1] * seen[1] + seen[2] * seen[2]);
  return {scale * seen[0], scale * seen[1], scale * seen[2]};
}

struct LocalSky::Parameters {
  eraASTROM frame = {};
  double equation_of_origins = 0;
  double latitude = 0;
};

LocalSky::LocalSky(const GeodeticPosition& site, double julian_date, double days)
    : parameters_(std::make_unique<Parameters>(Parameters{.latitude = site.latitude})) {
  if (eraApco13(julian_date, days, 0, site.longitude, site.latitude, site.altitude, 0, 0, 0, 0, 0,
                0, &parameters_->frame, &parameters_->equation_of_origins) < 0) {
    fail(ErrorKind::usage, "the Julian date {} is out of range", julian_date + days);
  }
}

LocalSky::~LocalSky() = default;

void LocalSky::correct_to_ut1(double angle) {
  parameters_->frame.eral += angle;
}

double LocalSky::sidereal_time() const {
  return parameters_->frame.eral - parameters_->equation_of_origins;
}

Direction LocalSky::observed(const Direction& j2000) const {
  // The frame has the diurnal aberration, so an intermediate place is already the observed one.
  Direction seen;
  eraAtciqz(j2000.ra, j2000.dec, &parameters_->frame, &seen.ra, &seen.dec);
  seen.ra = eraAnpm(seen.ra - parameters_->frame.eral);
  return seen;
}

Direction LocalSky::at_azimuth(double azimuth, double elevation) const {
  double hour_angle = 0;
  double dec = 0;
  eraAe2hd(azimuth, elevation, parameters_->latitude, &hour_angle, &dec);
  return {-hour_angle, dec};
}

Vector3 LocalSky::local_vector(const Direction& direction) const {
  const auto [outward, east, poleward] = vector_towards(direction);
  const eraASTROM& frame = parameters_->frame;
  return {east, frame.cphi * poleward - frame.sphi * outward,
          frame.sphi * poleward + frame.cphi * outward};
}

double separation(const Direction& a, const Direction& b) {
  return eraSeps(a.ra, a.dec, b.ra, b.dec);
}

double position_angle(const Direction& from, const Direction& to) {
  return eraPas(from.ra, from.dec, to.ra, to.dec);
}

Vector3 icrs_from_galactic(const Vector3& galactic) {
  return vector_towards(j2000_from_galactic(direction_along(galactic)));
}

Direction j2000_from_galactic(const Direction& galactic) {
  Direction direction;
  eraG2icrs(galactic.ra, galactic.dec, &direction.ra, &direction.dec);
  return direction;
}

Direction in_frame(const Direction& direction, Frame frame) {
  if (direction.frame == frame) return direction;
  Direction result = {.frame = frame};
  std::array<double, 2> motion = {};
  frame == Frame::j2000 ? eraFk45z(direction.ra, direction.dec, 1950, &result.ra, &result.dec)
                        : eraFk54z(direction.ra, direction.dec, 1950, &result.ra, &result.dec,
                                   motion.data(), &motion[1]);
  return result;
}

Direction fk5_from_icrs(const Direction& icrs) {
  // NOLINTBEGIN(modernize-avoid-c-arrays): ERFA takes them.
  double bias[3][3];
  double precession[3][3];
  double both[3][3];
  // NOLINTEND(modernize-avoid-c-arrays)
  eraBp00(ERFA_DJ00, 0, bias, precession, both);
  Vector3 vector = vector_towards(icrs);
  eraRxp(bias, vector.data(), vector.data());
  return direction_along(vector);
}

double utc_from_tai(double tai) {
  const auto leap_days = [](double date) {
    int year = 0;
    int month = 0;
    int day = 0;
    double fraction = 0;
    double seconds = 0;
    if (std::isfinite(date) && eraJd2cal(ERFA_DJM0, date, &year, &month, &day, &fraction) == 0) {
      eraDat(year, month, day, fraction, &seconds);
    }
    return seconds / ERFA_DAYSEC;
  };
  // Not eraTaiutc, which stretches a day that has a leap second.
  return tai - leap_days(tai - leap_days(tai));
}

std::optional<double> modified_julian_date(const CalendarTime& time) {
  double epoch = 0;
  double day = 0;
  double fraction = 0;
  if (eraCal2jd(time.year, time.month, time.day, &epoch, &day) != 0 ||
      eraTf2d('+', time.hour, time.minute, time.second, &fraction) != 0) {
    return {};
  }
  constexpr double milliseconds = 1000 * ERFA_DAYSEC;
  return day + std::round(fraction * milliseconds) / milliseconds;
}

std::optional<CalendarTime> calendar_time(double modified_julian_date) {
  int year = 0;
  int month = 0;
  int day = 0;
  std::array<int, 4> clock = {};
  if (!std::isfinite(modified_julian_date) ||
      eraD2dtf("", 3, ERFA_DJM0, modified_julian_date, &year, &month, &day, clock.data()) < 0) {
    return {};
  }
  return CalendarTime{year, month, day, clock[0], clock[1], clock[2] + clock[3] / 1000.0};
}

}  // namespace skymodel
