#include "core/telescope/beams/pointing.hpp"

#include <cmath>

#include "core/base/vector3.hpp"

namespace skymodel {
namespace {

/// Only the part of `north` that is across `centre` counts.
Triad triad_from(const Vector3& centre, const Vector3& north) {
  const Vector3 east = normalised(cross(north, centre));
  return {east, cross(centre, east), centre};
}

/// A position angle, from north through east.
double angle_towards(const Vector3& target, const Triad& from) {
  return std::atan2(dot(target, from.east), dot(target, from.north));
}

EarthOrientation::Axes catalogue_axes(EarthOrientation::Axes axes) {
  axes.tracking = Tracking::sidereal;
  return axes;
}

}  // namespace

Triad triad_at(const Direction& direction) {
  const Vector3 centre = vector_towards(direction);
  const Vector3 east = {-std::sin(direction.ra), std::cos(direction.ra), 0};
  return {east, cross(centre, east), centre};
}

Triad ground_at(const Vector3& position) {
  const auto [x, y, z] = vertical_at(position);
  return triad_at({std::atan2(y, x), std::atan2(z, std::hypot(x, y))});
}

Meridians::Meridians(EarthOrientation::Axes axes, double time) : north_pole_(), south_pole_() {
  const EarthOrientation earth(catalogue_axes(axes), time);
  north_pole_ = earth.apparent({0, 0, 1});
  south_pole_ = earth.apparent({0, 0, -1});
}

Vector3 Meridians::north_at(const Vector3& apparent) const {
  // Aberration bends a meridian into the circle through both poles. This is its tangent.
  return plus(plus({}, 1 - dot(south_pole_, apparent), north_pole_), dot(north_pole_, apparent) - 1,
              south_pole_);
}

Pointing::Pointing(const EarthOrientation::Axes& axes, const Direction& direction, bool on_ground)
    : axes_(axes), direction_(direction), on_ground_(on_ground) {}

Direction Pointing::direction_at(double time) const {
  if (is_steady()) return direction_;
  const EarthOrientation earth(axes_, time);
  const Triad axes = {earth.apparent({1, 0, 0}), earth.apparent({0, 1, 0}),
                      earth.apparent({0, 0, 1})};
  const auto [x, y, z] = cosines_in(axes, apparent(time).centre);
  return {std::atan2(y, x), std::atan2(z, std::hypot(x, y))};
}

Triad Pointing::apparent(double time) const {
  if (on_ground_) {
    const Vector3 centre = vector_towards({direction_.ra + axes_.longitude, direction_.dec});
    return triad_from(centre, Meridians(axes_, time).north_at(centre));
  }
  // Two neighbours give north even at a pole, where the right ascension decides it.
  const EarthOrientation earth(catalogue_axes(axes_), time);
  const Triad given = triad_at(direction_);
  const auto neighbour = [&](double step) {
    return earth.apparent(normalised(plus(given.centre, step, given.north)));
  };
  return triad_from(earth.apparent(given.centre), plus(neighbour(1e-3), -1, neighbour(-1e-3)));
}

std::vector<Vector3> Pointing::offsets(std::span<const Vector3> directions, double time) const {
  if (is_steady() && !on_ground_) return unturned_offsets(directions, time);
  const EarthOrientation earth(axes_, time);
  const Triad triad = apparent(time);
  std::vector<Vector3> cosines;
  cosines.reserve(directions.size());
  for (const Vector3& direction : directions)
    cosines.push_back(cosines_in(triad, earth.apparent(direction)));
  return cosines;
}

std::vector<Vector3> Pointing::unturned_offsets(std::span<const Vector3> directions,
                                                double time) const {
  if (!is_steady()) return offsets(directions, time);
  const Triad triad = triad_at(direction_);
  std::vector<Vector3> cosines;
  cosines.reserve(directions.size());
  for (const Vector3& direction : directions) cosines.push_back(cosines_in(triad, direction));
  return cosines;
}

double mount_angle(Mount mount, const Triad& ground, const Triad& pointing) {
  using enum Mount;
  if (mount == equatorial) return angle_towards({0, 0, 1}, pointing);
  if (mount == x_y) return angle_towards(plus({}, -1, ground.east), pointing);
  if (mount == fixed) return angle_towards(ground.north, pointing);
  const double parallactic = angle_towards(ground.centre, pointing);
  if (mount == alt_az || mount == unknown) return parallactic;

  const auto [east, north, up] = cosines_in(ground, pointing.centre);
  double further = std::atan2(up, std::hypot(east, north));
  if (mount == waveguide_right || mount == waveguide_left) further -= std::atan2(east, north);
  return parallactic + (mount == nasmyth_right || mount == waveguide_right ? further : -further);
}

}  // namespace skymodel
