#pragma once

#include <array>
#include <span>
#include <vector>

#include "skymodel/sky_model.hpp"

// Parts of the sky. Directions are unit vectors, so 0h and the poles are places like any other,
// and an edge is sharp to a ten-thousandth of a microarcsecond.

namespace skymodel::io {

/// x points to RA 0h on the equator, and z to the north pole.
using UnitVector = std::array<double, 3>;

/// `position` must have an origin.
UnitVector unit_vector(const Position& position);

/// A direction, and the axes of the plane that touches the sky there.
struct TangentPlane {
  static TangentPlane at(double longitude, double latitude);
  /// With the Galaxy's east and north, as J2000 vectors.
  static TangentPlane at_galactic(double longitude, double latitude);

  /// With north moved towards east by `angle`.
  TangentPlane turned(double angle) const;

  UnitVector centre;
  UnitVector east;
  UnitVector north;
};

/// Sizes are angles along the sky from the centre, first to the east and then to the north.
class Area {
 public:
  enum class Outline { circle, ellipse, box, polygon };

  /// A circle has only a half-width. An area of no size holds nothing, not even its centre.
  Area(Outline outline, const TangentPlane& axes, double half_width, double half_height = 0);
  /// A polygon, whose sides are great circles. Throws unless it lies within a hemisphere.
  explicit Area(std::span<const UnitVector> corners);

  bool contains(const UnitVector& direction) const;
  const UnitVector& centre() const { return axes_.centre; }

 private:
  struct Point {
    double x, y;
  };

  bool surrounds(Point point) const;

  Outline outline_ = Outline::polygon;
  TangentPlane axes_ = {};
  double least_cosine_ = 0;
  Point size_ = {};
  std::vector<Point> corners_;  ///< In the tangent plane.
};

/// What lies in any included area, or anywhere if there is none, and in no excluded one.
struct Region {
  bool contains(const UnitVector& direction) const;

  /// The angle to the nearest centre of an included area, or infinity if there is none.
  double distance_to(const UnitVector& direction) const;

  Frame frame = Frame::j2000;
  std::vector<Area> included = {};
  std::vector<Area> excluded = {};
};

}  // namespace skymodel::io
