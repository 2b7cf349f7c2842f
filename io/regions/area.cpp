#include "io/regions/area.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"
#include "core/telescope/astrometry.hpp"

namespace skymodel::io {
namespace {

double dot(const UnitVector& a, const UnitVector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

UnitVector weighted_sum(double p, const UnitVector& a, double q, const UnitVector& b) {
  return {p * a[0] + q * b[0], p * a[1] + q * b[1], p * a[2] + q * b[2]};
}

/// A cosine is too imprecise to decide near an edge, so it only rules out what is well beyond.
double cosine_beyond(double reach) {
  return std::cos(std::min(reach, pi)) - 1e-12;
}

}  // namespace

UnitVector unit_vector(const Position& position) {
  const Cosines about_0h = cosines_of(position, Direction{});
  return {1 + about_0h.n_minus_1, about_0h.l, about_0h.m};
}

TangentPlane TangentPlane::at(double longitude, double latitude) {
  const UnitVector outward = {std::cos(longitude), std::sin(longitude), 0};
  const UnitVector pole = {0, 0, 1};
  return {.centre = weighted_sum(std::cos(latitude), outward, std::sin(latitude), pole),
          .east = {-outward[1], outward[0], 0},
          .north = weighted_sum(-std::sin(latitude), outward, std::cos(latitude), pole)};
}

TangentPlane TangentPlane::at_galactic(double longitude, double latitude) {
  const TangentPlane axes = at(longitude, latitude);
  return {icrs_from_galactic(axes.centre), icrs_from_galactic(axes.east),
          icrs_from_galactic(axes.north)};
}

TangentPlane TangentPlane::turned(double angle) const {
  return {centre, weighted_sum(std::cos(angle), east, -std::sin(angle), north),
          weighted_sum(std::sin(angle), east, std::cos(angle), north)};
}

Area::Area(Outline outline, const TangentPlane& axes, double half_width, double half_height)
    : outline_(outline),
      axes_(axes),
      least_cosine_(cosine_beyond(std::hypot(half_width, half_height))),
      size_{half_width, half_height} {
  if (half_width == 0 || (outline != Outline::circle && half_height == 0)) least_cosine_ = INFINITY;
}

Area::Area(std::span<const UnitVector> corners) {
  UnitVector middle = {};
  for (const UnitVector& corner : corners) middle = weighted_sum(1, middle, 1, corner);
  axes_ = TangentPlane::at(std::atan2(middle[1], middle[0]),
                           std::atan2(middle[2], std::hypot(middle[0], middle[1])));
  constexpr double longest_reach = 89 * degree;
  double reach = 0;
  for (const UnitVector& corner : corners) {
    const double x = dot(corner, axes_.east);
    const double y = dot(corner, axes_.north);
    const double z = dot(corner, axes_.centre);
    reach = std::max(reach, std::atan2(std::hypot(x, y), z));
    if (reach > longest_reach) {
      fail(ErrorKind::unsupported,
           "the polygon reaches {:.0f} degrees from its middle, and the limit is {:.0f}; split it",
           reach / degree, longest_reach / degree);
    }
    corners_.push_back({x / z, y / z});
  }
  least_cosine_ = cosine_beyond(reach);
}

bool Area::contains(const UnitVector& direction) const {
  const double z = dot(direction, axes_.centre);
  if (z < least_cosine_) return false;
  const double x = dot(direction, axes_.east);
  const double y = dot(direction, axes_.north);
  if (outline_ == Outline::polygon) return surrounds({x / z, y / z});

  const double sine = std::hypot(x, y);
  const double distance = std::atan2(sine, z);
  if (outline_ == Outline::circle) return distance <= size_.x;
  const double stretch = sine > 0 ? distance / sine : 1;
  const double across = std::abs(x) * stretch / size_.x;
  const double up = std::abs(y) * stretch / size_.y;
  return (outline_ == Outline::box ? std::max(across, up) : std::hypot(across, up)) <= 1;
}

/// Whether a ray from `point` crosses an odd number of sides.
bool Area::surrounds(Point point) const {
  bool inside = false;
  Point from = corners_.back();
  for (const Point to : corners_) {
    if ((from.y > point.y) != (to.y > point.y)) {
      const double crossing = from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y);
      if (crossing > point.x) inside = !inside;
    }
    from = to;
  }
  return inside;
}

bool Region::contains(const UnitVector& direction) const {
  const auto holds = [&](const Area& area) { return area.contains(direction); };
  return (included.empty() || std::ranges::any_of(included, holds)) &&
         std::ranges::none_of(excluded, holds);
}

double Region::distance_to(const UnitVector& direction) const {
  if (included.empty()) return INFINITY;
  double least_square = 4;
  for (const Area& area : included) {
    const UnitVector chord = weighted_sum(1, direction, -1, area.centre());
    least_square = std::min(least_square, dot(chord, chord));
  }
  return 2 * std::asin(std::sqrt(least_square) / 2);
}

}  // namespace skymodel::io
