#include "core/methods/grid/sky_box.hpp"

#include <algorithm>

namespace skymodel {

Tangent Tangent::at(double l, double m) {
  const double n_squared = 1 - l * l - m * m;
  // Near the horizon the sphere is too steep for its tangent to help.
  if (n_squared <= 0.25) return {l, m};
  return {l, m, 0, -l / std::sqrt(n_squared), -m / std::sqrt(n_squared)};
}

SkyBox SkyBox::around(const Sources& sources, const SourceIndices& members) {
  SkyBox box;
  const auto middle_along = [&](int axis) {
    double least = INFINITY;
    double most = -least;
    for (const std::uint32_t member : members) {
      const double offset = box.offset_of(sources.sources[member].direction)[axis];
      least = std::min(least, offset);
      most = std::max(most, offset);
    }
    box.half_size[axis] = (most - least) / 2;
    return (least + most) / 2;
  };
  Tangent& tangent = box.tangent;
  tangent = Tangent::at(middle_along(0), middle_along(1));
  tangent.depth = middle_along(2);
  box.centre = {tangent.l, tangent.m, tangent.depth};
  box.axes = {Triple{1, 0, tangent.slope_l}, Triple{0, 1, tangent.slope_m}, Triple{0, 0, 1}};
  return box;
}

}  // namespace skymodel
