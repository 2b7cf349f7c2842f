#pragma once

#include <span>
#include <vector>

#include "core/base/vector3.hpp"
#include "core/telescope/astrometry.hpp"

// Where antennas point, and how their mounts turn them on the sky.

namespace skymodel {

/// Unit vectors at a point of the sky. For a place on the ground, that point is the zenith.
struct Triad {
  Vector3 east, north, centre;
};

inline Vector3 cosines_in(const Triad& triad, const Vector3& vector) {
  return matrix_times({triad.east, triad.north, triad.centre}, vector);
}

Triad triad_at(const Direction& direction);

/// On the axes of the ITRF, for a position that is on them.
Triad ground_at(const Vector3& position);

/// The north from which Q and U are measured, as it appears at one time.
class Meridians {
 public:
  Meridians(EarthOrientation::Axes axes, double time);

  /// Both are on the axes of the ITRF. Only the result's part across `apparent` has a meaning, and
  /// at the poles it has none.
  Vector3 north_at(const Vector3& apparent) const;

 private:
  Vector3 north_pole_, south_pole_;
};

class Pointing {
 public:
  /// `axes` are those of the requests. The direction is in their frame, or if it is `on_ground`, in
  /// that of a LocalSky at their longitude.
  Pointing(const EarthOrientation::Axes& axes, const Direction& direction, bool on_ground);

  const Direction& direction() const { return direction_; }
  bool is_on_ground() const { return on_ground_; }
  /// Whether it stays in one of the requests' directions.
  bool is_steady() const { return on_ground_ == (axes_.tracking != Tracking::sidereal); }

  /// Among the directions of a request at this time, to within the aberration.
  Direction direction_at(double time) const;
  /// On the axes of the ITRF, with the north of Q and U.
  Triad apparent(double time) const;

  /// The cosines of each direction: east, north and along the pointing.
  std::vector<Vector3> offsets(std::span<const Vector3> directions, double time) const;
  /// The same about any north. A steady pointing then needs no time.
  std::vector<Vector3> unturned_offsets(std::span<const Vector3> directions, double time) const;

 private:
  EarthOrientation::Axes axes_;
  Direction direction_;
  bool on_ground_;
};

/// How far a mount has turned its feeds, from north through east. For most it is the parallactic
/// angle. Both triads are on the axes of the ITRF.
double mount_angle(Mount mount, const Triad& ground, const Triad& pointing);

}  // namespace skymodel
