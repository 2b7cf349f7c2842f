#include "io/sky/selection/patches.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/units.hpp"
#include "io/regions/area.hpp"

namespace skymodel::io {

std::vector<Patch> patches_of(const SkyModel& sky) {
  // Vectors are summed, and not angles, so that a patch may straddle 0h or a pole.
  std::map<std::string_view, std::pair<Patch, UnitVector>> sums;
  for (const Component& component : sky.components) {
    if (component.patch.empty()) continue;
    auto& [patch, sum] = sums[component.patch];
    const Direction& origin = component.position.origin.value();
    if (patch.components++ == 0) patch.centre = origin;
    patch.flux += component.flux.i;
    if (origin.frame != patch.centre.frame) continue;
    const double weight = std::abs(component.flux.i);
    std::ranges::transform(sum, unit_vector(component.position), sum.begin(),
                           [=](double total, double it) { return total + weight * it; });
  }

  std::vector<Patch> patches;
  for (const auto& [name, entry] : sums) {
    Patch& patch = patches.emplace_back(entry.first);
    patch.name = name;
    if (const auto [x, y, z] = entry.second; entry.second != UnitVector{}) {
      patch.centre.ra = std::atan2(y, x);
      patch.centre.dec = std::atan2(z, std::hypot(x, y));
    }
    patch.centre.ra = std::fmod(patch.centre.ra + 4 * pi, 2 * pi);
  }
  return patches;
}

}  // namespace skymodel::io
