#pragma once

#include "core/methods/grid/gaussian_sky.hpp"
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

/// Owns a TapTable. Coefficients are given as [tap][power], and each is held `copies` times.
template <typename Real>
class Taps {
 public:
  Taps(int width, std::span<const double> given, int copies)
      : width_(width), terms_(static_cast<int>(given.size()) / width), values_(terms_ * tap_lanes) {
    for (int power = 0; power < terms_; ++power) {
      for (int lane = 0; lane < copies * width; ++lane) {
        values_[power * tap_lanes + lane] =
            static_cast<Real>(given[lane / copies * terms_ + power]);
      }
    }
  }

  TapTable<Real> table() const { return {width_, terms_, values_.data()}; }

 private:
  int width_;
  int terms_;
  AlignedArray<Real> values_;
};

/// At most stage_size sources, which start on the same row of the sky's grid. Their arrays can be
/// read to the end of a vector.
struct SkyRow {
  std::size_t count;
  const double* amplitudes;
  const double* depth;  ///< Each one's phase is w times this.
  double w;
  const double* across;  ///< The place of each one's first tap along u, in cells.
  const double* down;    ///< Its t along v.
  TapTable<double> along_u;
  TapTable<double> along_v;
  double* const* rows;  ///< One for each tap along v.
};

/// Gaussians are added to this many rows of the sky's grid at a time. With many more, a thin
/// one would vary across them by more than the range of a double.
inline constexpr std::size_t strip_height = 24;

/// One Gaussian, and a strip of rows that it is added to. Arrays have a pack of padding.
struct GaussianRows {
  const WidenedGaussian& source;
  double amplitude;
  double w;
  double cutoff;
  std::ptrdiff_t first_row;  ///< Of the strip.
  std::ptrdiff_t rows;
  std::ptrdiff_t columns;
  const double* along_x;  ///< The corrections of every column, and of every row.
  const double* along_y;
  double* cells;
  std::ptrdiff_t row_size;
};

/// Pixels in a line. Their arrays can be read, and the result written, to the end of a pack.
struct PixelRow {
  std::size_t count;
  const double* amplitudes;
  double l;
  double m;
  double step_l;
  double step_m;
  Tangent tangent;
  double w;
  double depth_scale;  ///< This and the next two are a SkyCorrection.
  const double* depth_powers;
  int depth_terms;
};

/// A GridLine through the layers of a grid.
template <typename Real>
struct GridWalk {
  Real* const* w_planes;  ///< [layer][w]. Each is [v][u], and a null one counts as zero.
  int layers;
  std::ptrdiff_t w_planes_a_layer;
  std::ptrdiff_t row_size;
  /// The w-planes start at this column. Samples whose taps start at none of `columns` are left out.
  double first_column;
  double columns;
  std::array<TapTable<Real>, 3> taps;
  GridLine line;            ///< Its start and slope give each axis's p.
  const double* per_metre;  ///< Padded to whole packs, as the values are.
  std::size_t count;
};

/// Threads that add to a grid take turns at this many of its rows.
inline constexpr std::size_t stripe_rows = 32;

struct Stripes {
  std::size_t own;
  std::size_t of;
};

/// The most channels that are filled in at once.
inline constexpr std::size_t fill_granule = 64;

/// One subband of a spectrum, from its values at a few nodes.
template <typename Real>
struct Filling {
  std::size_t nodes;
  std::size_t channels;
  const Real* curves;  ///< [granule][node][channel]
};

}  // namespace skymodel::cpu
