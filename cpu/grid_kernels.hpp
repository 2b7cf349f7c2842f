#pragma once

#include "core/grid_design.hpp"
#include "cpu/layered_kernels.hpp"

// The kernels of the grid method. Complex arrays are real and imaginary in turn.

namespace skymodel::cpu {

/// Every table of taps has room for this many numbers, and every grid for reading as many past
/// its end.
inline constexpr std::size_t tap_lanes = 32;

/// Polynomials in t, for the vectors' lanes.
template <typename Real>
struct TapTable {
  int width;
  int terms;
  const Real* coefficients;  ///< [power][tap_lanes]. Along u, each tap is there twice.
};

/// At most stage_size sources, which start on the same row of the sky's grid. Their arrays can be
/// read to the end of a vector.
struct SkyRow {
  std::size_t count;
  const double* amplitudes;
  /// Each one's phase is turns + w depth.
  const double* turns;
  const double* depth;
  double w;
  const double* across;  ///< The place of each one's first tap along u, in cells.
  const double* down;    ///< Its t along v.
  TapTable<double> along_u;
  TapTable<double> along_v;
  double* const* rows;  ///< One for each tap along v.
};

/// One row's line through one layer of the lattice.
template <typename Real>
struct LatticeWalk {
  const Real* cells;  ///< [w][v][u]
  std::ptrdiff_t row_size;
  std::ptrdiff_t plane_size;
  std::array<TapTable<Real>, 3> taps = {};
  /// At a channel, an axis's p is start + slope * per_metre.
  Triple start = {};
  Triple slope = {};
  double centre_path;
  bool mirrored;            ///< The lattice has the conjugate.
  const double* per_metre;  ///< Padded to whole bundles, as the result is.
  std::size_t channels;
};

}  // namespace skymodel::cpu
