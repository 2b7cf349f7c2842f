#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "skymodel/observation.hpp"

// Places on the Earth, times and celestial frames. Nothing else calls ERFA.

namespace skymodel {

using Vector3 = std::array<double, 3>;

/// WGS84, in radians east and north, and in metres.
struct GeodeticPosition {
  double longitude = 0;
  double latitude = 0;
  double altitude = 0;
};

/// In metres.
Vector3 itrf_position(const GeodeticPosition& site);

/// Puts a vector that is east, north and up at `site` on the axes of the ITRF.
Vector3 itrf_from_local(const GeodeticPosition& site, const Vector3& local);

/// The unit vector that is up at a position. Both are on the axes of the ITRF.
Vector3 vertical_at(Vector3 position);

/// Puts vectors of the ITRF on a celestial frame's axes, at a Modified Julian Date in UTC. As
/// directions to sources they are good to 0.01 degrees, since there is no aberration and no UT1.
std::vector<Vector3> celestial_from_itrf(std::vector<Vector3> vectors, double time, Frame frame);

/// Takes the directions of a JonesTerm::Request to where they appear on the axes of the ITRF,
/// without refraction or polar motion.
class EarthOrientation {
 public:
  /// What stays the same from one time to the next.
  struct Axes {
    Frame frame = Frame::j2000;
    /// Unless it is sidereal, directions are those of a LocalSky at this longitude.
    Tracking tracking = Tracking::sidereal;
    double longitude = 0;
    double ut1_minus_utc = 0;  ///< In seconds.
  };

  /// At a Modified Julian Date in UTC.
  EarthOrientation(const Axes& axes, double time);

  /// Both are unit vectors.
  Vector3 apparent(const Vector3& direction) const;
  /// The pole from which Q and U are measured, on the axes of the ITRF.
  const Vector3& pole() const { return pole_; }

 private:
  std::array<Vector3, 3> rotation_;
  Vector3 velocity_ = {};  ///< Of the Earth, as a share of light's, on the axes of the ITRF.
  Vector3 pole_;
};

/// The sky from a site at one time, without refraction or polar motion. Its directions are (minus
/// the hour angle, declination), so that they are fixed to the ground.
class LocalSky {
 public:
  /// The time is `julian_date` + `days` in UTC, in two parts to keep its precision.
  LocalSky(const GeodeticPosition& site, double julian_date, double days = 0);
  ~LocalSky();

  /// Turns the Earth further by UT1 - UTC, given in radians. Until then UT1 is taken as UTC.
  void correct_to_ut1(double angle);

  /// Local and apparent, in radians. Add it to a direction for the apparent right ascension.
  double sidereal_time() const;

  /// Where a J2000 position appears.
  Direction observed(const Direction& j2000) const;
  Direction at_azimuth(double azimuth, double elevation) const;

  /// A direction as a unit vector: east, north and up.
  Vector3 local_vector(const Direction& direction) const;

 private:
  struct Parameters;
  std::unique_ptr<Parameters> parameters_;
};

Vector3 vector_towards(const Direction& direction);

/// In radians.
double separation(const Direction& a, const Direction& b);
/// From north through east.
double position_angle(const Direction& from, const Direction& to);

/// Both are unit vectors.
Vector3 icrs_from_galactic(const Vector3& galactic);
/// The longitude and latitude are given as RA and Dec.
Direction j2000_from_galactic(const Direction& galactic);
/// With the E-terms of aberration, and for a source that is at rest, as seen in 1950.
Direction in_frame(const Direction& direction, Frame frame);
/// Applies the frame bias, which is up to 23 mas.
Direction fk5_from_icrs(const Direction& icrs);

/// Both are Modified Julian Dates.
double utc_from_tai(double tai);

/// Every day has 86400 seconds here, as it has in a Measurement Set.
struct CalendarTime {
  int year, month, day, hour, minute;
  double second;
};

/// Both round to the millisecond, and are empty if there is no such time.
std::optional<double> modified_julian_date(const CalendarTime& time);
std::optional<CalendarTime> calendar_time(double modified_julian_date);

}  // namespace skymodel
