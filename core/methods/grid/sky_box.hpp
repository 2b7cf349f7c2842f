#pragma once

#include "core/methods/expansion.hpp"

// Directions are measured from the middle of their box, and n - 1 from the plane that touches the
// sky there. That leaves three small offsets (x, y, z), and three sheared coordinates of a
// baseline.

namespace skymodel {

using Triple = std::array<double, 3>;

/// A plane near which some directions lie.
struct Tangent {
  /// With `depth` left at 0.
  static Tangent at(double l, double m);

  /// The direction may be a vector of them.
  template <typename T>
  [[gnu::always_inline]] SKYMODEL_HOST_DEVICE T height_of(T to_l, T to_m, T n_minus_1) const {
    return n_minus_1 - slope_l * (to_l - l) - slope_m * (to_m - m) - depth;
  }

  double l = 0;
  double m = 0;
  double depth = 0;  ///< Its n - 1 at (l, m).
  double slope_l = 0;
  double slope_m = 0;
};

/// A path difference is centre_path(row) + sheared(row) . (x, y, z).
struct SkyBox {
  /// Their x and y are in direction cosines.
  static SkyBox around(const Sources& sources, const SourceIndices& members);

  /// Of one of those sources.
  Triple offset_of(const Cosines& direction) const {
    return {direction.l - tangent.l, direction.m - tangent.m,
            tangent.height_of(direction.l, direction.m, direction.n_minus_1)};
  }

  SKYMODEL_HOST_DEVICE static double along(const Triple& axis, const Baseline& row) {
    return row.u * axis[0] + row.v * axis[1] + row.w * axis[2];
  }
  SKYMODEL_HOST_DEVICE double centre_path(const Baseline& row) const { return along(centre, row); }
  SKYMODEL_HOST_DEVICE Triple sheared(const Baseline& row) const {
    return {along(axes[0], row), along(axes[1], row), along(axes[2], row)};
  }

  /// The most that a path in the box differs from the centre's.
  SKYMODEL_HOST_DEVICE double spread(const Baseline& row) const {
    const Triple at = sheared(row);
    return std::abs(at[0]) * half_size[0] + std::abs(at[1]) * half_size[1] +
           std::abs(at[2]) * half_size[2];
  }

  Tangent tangent = {};
  Triple centre = {};
  std::array<Triple, 3> axes = {};
  Triple half_size = {};
  Triple largest_sigma = {};  ///< Of the Gaussians, if their shapes are to be on a grid.
};

}  // namespace skymodel
