#pragma once

#include <span>
#include <vector>

#include "core/telescope/beams/pattern.hpp"

namespace skymodel {

/// Matrices at the points of a regular grid, in one or more planes.
class SampledPlanes {
 public:
  enum class Rule {
    linear,
    /// The phase of the linear rule, with the interpolated modulus. This is codex-africanus's.
    linear_modulus,
    /// Not-a-knot splines.
    cubic,
  };

  /// `samples` is [plane][y][x]. The width and the height are at least 2.
  SampledPlanes(const std::vector<Jones>& samples, std::size_t width, std::size_t height,
                Rule rule);

  /// Fills one of `values` for each of `planes`. All coordinates count samples from 0, and beyond
  /// the grid they are taken as on its edge.
  void interpolate(const PerDirection& x, const PerDirection& y, std::size_t count,
                   std::span<const double> planes, std::span<Matrices> values) const;

 private:
  std::size_t width_, height_, depth_;
  Rule rule_;
  /// [plane][real, imaginary and perhaps modulus][y][x][element]. A spline has one more at each end
  /// of each axis.
  std::vector<double> coefficients_;
};

}  // namespace skymodel
