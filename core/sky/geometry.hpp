#pragma once

#include <array>
#include <optional>

#include "skymodel/sky_model.hpp"

namespace skymodel {

/// A direction about the phase centre. n - 1 is stored, since n alone would round it away.
struct Cosines {
  double l = 0;
  double m = 0;
  double n_minus_1 = 0;
};

/// `centre` may be empty if `position` has no origin.
Cosines cosines_of(const Position& position, const std::optional<Direction>& centre);

/// The direction of a position that has an origin, to the last bit.
Direction direction_of(const Position& position);

/// Unit vectors on the axes of u, v and w.
struct Compass {
  std::array<double, 3> east = {1, 0, 0};
  std::array<double, 3> north = {0, 1, 0};
};

/// True east and north at a position.
Compass compass_at(const Position& position, const Direction& centre);

/// Where a step in l and a step in m lead along the sky. These are not unit vectors.
Compass projected_axes(const Cosines& direction);

/// The angle from the phase centre, in radians.
double angle_from_centre(const Cosines& cosines);

}  // namespace skymodel
