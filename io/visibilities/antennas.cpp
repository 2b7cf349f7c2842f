#include "io/visibilities/antennas.hpp"

#include <cmath>
#include <map>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

Vector3 position_on_earth(const Vector3& itrf) {
  const double radius = std::hypot(itrf[0], itrf[1], itrf[2]);
  return radius > 6.3e6 && radius < 6.4e6 ? itrf : Vector3{};
}

double plausible_diameter(double metres) {
  return metres > 0 && std::isfinite(metres) ? metres : 0;
}

std::optional<Direction> stated_pointing(const Direction& direction) {
  const bool on_sky = std::isfinite(direction.ra) && std::abs(direction.dec) <= pi / 2;
  if (!on_sky || (direction.ra == 0 && direction.dec == 0)) return {};
  return direction;
}

Mount mount_named(std::string_view name) {
  static const std::map<std::string, Mount> mounts = {{"alt-az", Mount::alt_az},
                                                      {"equatorial", Mount::equatorial},
                                                      {"x-y", Mount::x_y},
                                                      {"alt-az+nasmyth-r", Mount::nasmyth_right},
                                                      {"alt-az+nasmyth-l", Mount::nasmyth_left},
                                                      {"alt-az+bwg-r", Mount::waveguide_right},
                                                      {"alt-az+bwg-l", Mount::waveguide_left},
                                                      {"fixed", Mount::fixed},
                                                      {"phased", Mount::fixed}};
  const auto found = mounts.find(lower_case(trim(name)));
  return found == mounts.end() ? Mount::unknown : found->second;
}

Antenna::FeedAngles feed_angles_of(std::string_view first_name, double first, double second) {
  const std::string name = lower_case(trim(first_name));
  if (!std::isfinite(first)) return {};
  if (name == "r" || name == "l") return {.r = first, .l = first};
  const bool distinct = std::abs(std::sin(second - first)) > 1e-4;
  if (name == "x") return {.x = first, .y = distinct ? second : first + pi / 2};
  if (name == "y") return {.x = distinct ? second : first - pi / 2, .y = first};
  return {};
}

}  // namespace skymodel::io
