#include "pipeline/horizon/verticals.hpp"

#include <algorithm>

#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"

namespace skymodel::io {

Verticals::Verticals(const Selection& selection) {
  const Site& site = selection.description.site;
  const double none = NAN;
  const Vector3 otherwise =
      site.fault.empty() ? vertical_at(itrf_position(site.position)) : Vector3{none, none, none};
  for (const Antenna& antenna : selection.read_antennas()) {
    itrf_.push_back(antenna.position == Vector3{} ? otherwise : vertical_at(antenna.position));
  }
  itrf_.push_back(otherwise);
}

bool Verticals::known() const {
  return std::ranges::any_of(itrf_, [](const Vector3& it) { return std::isfinite(it[0]); });
}

bool Verticals::agree_with_the_site() const {
  return std::ranges::all_of(itrf_, [&](const Vector3& it) {
    return sine_of_elevation(it, itrf_.back()) >= std::cos(0.01 * degree);
  });
}

std::vector<Vector3> Verticals::zeniths_at(double time, const Field& field) const {
  return celestial_from_itrf(itrf_, time, field.centre ? field.centre->frame : Frame::j2000);
}

Vector3 vector_towards(Position position, const Field& field) {
  if (!position.origin) position.origin = field.centre;
  return skymodel::vector_towards(direction_of(position));
}

}  // namespace skymodel::io
