#pragma once

#include <optional>
#include <span>

#include "core/methods/grid/grid_reach.hpp"
#include "core/methods/spreading_kernel.hpp"

// The grid method's grid, on any device. The sky's transform is sampled at even steps of a
// row's sheared coordinates, and interpolated. The sky is real, so only v >= 0 is kept, and one FFT
// gives a pair of w-planes: that at w, and mirrored, that at -w.

namespace skymodel {

/// One axis of the grid, in wavelengths. At the coordinate c, let p = (c - origin) / spacing.
/// The taps start at the point round(p), and t is the remainder.
struct GridAxis {
  double point(std::size_t index) const;

  std::size_t count = 0;
  std::size_t below_zero = 0;  ///< How many points are.
  double origin = 0;
  double spacing = 0;
  int width = 0;
  int terms = 0;
  std::vector<double> coefficients = {};  ///< [tap][power of t]
  /// Empty if the axis is so short that it is one polynomial through all its points.
  std::optional<SpreadingKernel> kernel = {};
};

/// What a source must be multiplied by, for its offset along one axis of the box.
struct SkyCorrection {
  double operator()(double offset) const;

  double scale;                ///< One over the box's half size.
  std::vector<double> powers;  ///< Of 2 (scale offset)^2 - 1.
};

/// How a sky gets on to the cells of the FFT.
enum class SkyKind {
  pixels,     ///< It is there already. The box's x and y count them.
  points,     ///< By a SpreadingKernel.
  gaussians,  ///< Points and Gaussians of any ellipses, by a GaussianKernel. There is no smearing.
};

/// Widens every source enough for the cells to sample it. That tapers the transform, which is
/// undone for each visibility.
struct GaussianKernel {
  double variance;  ///< In cells squared.
  double reach;     ///< The standard deviations at which a widened source is cut off.
};

/// The room for a row of a grid.
std::size_t padded_row(std::size_t cells);

struct GridDesign {
  /// Of one w-plane, with its padding.
  std::size_t side(int axis) const { return axis == 0 ? padded_row(axes[0].count) : axes[1].count; }
  std::size_t w_plane_cells() const { return side(0) * side(1); }
  std::size_t w_planes() const { return axes[2].count; }
  /// Pair i is w-planes i and w_planes() - 1 - i, which may be the same.
  std::size_t pairs() const { return (w_planes() + 1) / 2; }

  /// The sky is this many cells of the FFT's grid, about its zero.
  std::size_t sky_side(int axis) const { return 2 * sky_half[axis] + 1; }
  /// For a pair, between the transforms of its rows and of its columns.
  std::size_t scratch_cells() const { return side(0) * sky_side(1); }

  /// The cells of the sky in a direction cosine.
  double cells_per_cosine(int axis) const {
    return axes[axis].spacing * static_cast<double>(fft_sizes[axis]);
  }

  /// That of the `gaussian_kernel`, by whose visibilities the grid's must be divided.
  Ellipse kernel_ellipse() const;

  /// Where a source's first tap of `sky_kernel` is, in cells from the sky's first.
  double sky_place(int axis, double offset) const;

  /// What the FFT's output is multiplied by, from its zero frequency up to the last point.
  std::vector<double> fft_corrections(int axis) const;

  SkyCorrection sky_correction(int axis) const;
  /// The same at each cell, for a sky of pixels.
  std::vector<double> pixel_corrections(int axis) const;

  GridReach reach;
  std::array<GridAxis, 3> axes;
  std::array<std::size_t, 2> fft_sizes;
  std::array<std::size_t, 2> sky_half;
  std::optional<SpreadingKernel> sky_kernel;  ///< For a sky of points.
  std::optional<GaussianKernel> gaussian_kernel;
  /// The error that is left for interpolating a row's spectrum from fewer frequencies.
  double thinning_tolerance;
};

/// Designs grids of any size for one sky.
class GridDesigner {
 public:
  /// Empty if no kernel is good enough.
  static std::optional<GridDesigner> make(const SkyBox& box, SkyKind kind,
                                          const EarthRotation& earth,
                                          std::span<const Channel> channels,
                                          const ErrorBudget& budget);

  /// For channels whose widths are only nearly equal.
  void limit_paths(double metres) { reach_.longest_path = metres; }

  /// That of a grid of no size.
  const GridReach& reach() const { return reach_; }

  /// Empty if it would be larger than any memory.
  std::optional<GridDesign> design(const Triple& wavelengths) const;

 private:
  GridDesigner(SpreadingKernel kernel, double oversampling)
      : kernel_(std::move(kernel)), oversampling_(oversampling) {}

  double size_for_cells(GridDesign& design, int axis) const;
  GridAxis w_axis(GridDesign& design) const;

  SpreadingKernel kernel_;
  double oversampling_;
  /// Narrower and narrower ones for w, each with its oversampling.
  std::vector<std::pair<SpreadingKernel, double>> finer_kernels_;
  std::optional<SpreadingKernel> sky_kernel_;
  std::optional<GaussianKernel> gaussian_kernel_;
  GridReach reach_;
  double tolerance_ = 0;
  double thinning_tolerance_ = 0;
};

}  // namespace skymodel
