#pragma once

#include <cstddef>

#include "core/sky/sources.hpp"

namespace skymodel::cpu {

/// Rows that lie side by side in a tile: the lanes of the widest vector.
inline constexpr std::size_t strip_rows = 16;

/// u, v, w and the interval.
inline constexpr std::size_t row_values = 4;

/// Some rows and channels, and their running sums. A vector's lanes are rows, so no result depends
/// on its neighbours, and none on how the work was cut up.
struct Tile {
  std::size_t strips;
  std::size_t channel_count;
  int planes;
  const double* uvw;  ///< [strip][u, v, w, interval][row], in metres and seconds.
  const Channel* channels;
  double* sums;  ///< [strip][channel][plane][real, imaginary][row]
  EarthRotation earth;
  const double* shapelets;  ///< Those of the Sources.
};

template <typename Real>
struct Fluxes {
  const Real* values;          ///< [channel][source][plane], times the batch's gain.
  std::size_t channel_stride;  ///< 0 if every channel has the same.
};

/// Adds a batch's terms to the tile's sums. `sources` is the batch's first.
template <typename Real>
using DirectKernel = void (*)(const Tile& tile, const Batch& batch, const Source* sources,
                              Fluxes<Real> fluxes);

/// round_profile(sqrt(value)) for each value. It is built once, and not for each instruction set.
void round_profiles(ShapeKind kind, double* values, std::size_t count);

}  // namespace skymodel::cpu
