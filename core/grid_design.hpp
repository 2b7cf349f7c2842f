#pragma once

#include <optional>
#include <span>

#include "core/expansion.hpp"
#include "core/spreading_kernel.hpp"

// The grid method's geometry, on any device.
//
// Directions are measured from the middle of their box, and n - 1 from the plane that touches it
// there. That leaves three small offsets (x, y, z), and three sheared coordinates of a baseline.
// The sky's transform is tabulated on a lattice of those coordinates, and interpolated.

namespace skymodel {

using Triple = std::array<double, 3>;

class SkyBox {
 public:
  SkyBox(const Sources& sources, const Members& members);

  Triple offset_of(const Cosines& direction) const;

  /// A path difference is centre_path(row) + sheared(row) . offset.
  Triple sheared(const Baseline& row) const {
    return {row.u + slope_l_ * row.w, row.v + slope_m_ * row.w, row.w};
  }
  double centre_path(const Baseline& row) const {
    return row.u * centre_[0] + row.v * centre_[1] + row.w * centre_[2];
  }

  const Triple& half_size() const { return half_size_; }

 private:
  Triple centre_ = {};
  Triple half_size_ = {};
  double slope_l_ = 0;
  double slope_m_ = 0;
};

/// One axis of the lattice, in wavelengths. At the coordinate c, let p = (c - origin) / spacing.
/// The taps start at the point round(p), and t is the remainder.
struct LatticeAxis {
  double correction(double offset) const {
    return kernel ? kernel->correction(offset * spacing) : 1;
  }

  std::vector<double> points = {};
  double origin = 0;
  double spacing = 0;
  int width = 0;
  int terms = 0;
  std::vector<double> coefficients = {};  ///< [tap][power of t]
  /// Empty if the axis is so short that it is one polynomial through all its points.
  std::optional<SpreadingKernel> kernel = {};
};

struct GridSize {
  double cells() const { return plane_cells * planes; }

  double plane_cells;
  double planes;
};

struct GridDesign {
  /// For rows whose sheared coordinates are within `reach` metres.
  /// Empty if no kernel is good enough. Check rough_size() first.
  static std::optional<GridDesign> make(const SkyBox& box, const Triple& reach,
                                        double highest_per_metre, const Allowance& allowance);

  /// Nearly that of a layer, without the cost of designing it.
  static GridSize rough_size(const SkyBox& box, const Triple& reach, double highest_per_metre);

  bool accepts(const Baseline& row) const;

  /// Of one plane of w. It has room for the spread sky too, which is transformed in place.
  std::size_t side(int axis) const;
  std::size_t cells() const { return side(0) * side(1) * axes[2].points.size(); }

  /// How far from the middle of the FFT's grid the spread sky reaches, in cells.
  std::size_t sky_half(int axis) const;

  SkyBox box;
  Triple reach;
  /// The sky is real, so the lattice has only v >= 0.
  std::array<LatticeAxis, 3> axes;
  std::array<std::size_t, 2> fft_sizes;
  SpreadingKernel sky_kernel;  ///< Spreads the sources on to the FFT's grid.
};

}  // namespace skymodel
