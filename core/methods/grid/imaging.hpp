#pragma once

#include <functional>
#include <span>

#include "core/base/arithmetic.hpp"
#include "core/methods/grid/grid_design.hpp"
#include "core/sky/pixel_frame.hpp"

// The adjoint of predicting an image, on any device.

namespace skymodel {

/// A block's correlations, weighted and joined into one Stokes parameter.
struct WeightedRows {
  /// Writes a row's values, and returns the sum of their weights. A sample that is flagged or not
  /// finite gives 0, as does one whose weight is not positive and finite.
  double weigh(std::size_t row, std::complex<double>* values) const;

  VisibilityBlock block;
  /// What a unit flux gives in each correlation.
  std::span<const double> responses;
  /// Take the data to be those of a unit flux at the phase centre.
  bool psf;
};

/// Passes some blocks to its argument, and the same ones each time that it is called.
using RowSource = std::function<void(const std::function<void(const WeightedRows&)>&)>;

GridDesigner imaging_designer(const PixelFrame& frame, std::span<const Channel> channels,
                              double accuracy);

/// Adds the real part of the sum of value exp(-2 pi i (ul + vm + w(n - 1))) to each pixel.
struct AdjointJob {
  /// In each sweep, for the progress.
  std::size_t terms_a_sample() const {
    return geometry.width * geometry.height / divide_up(design.pairs(), room);
  }

  const Image& geometry;
  const PixelFrame& frame;
  std::span<const Channel> channels;
  /// Rows that it does not admit are left out.
  const GridDesign& design;
  std::size_t room;  ///< For this many pairs of w-planes at a time.
  View<double, 2> pixels;
  std::size_t first_y = 0;  ///< The image's row that `pixels` starts at.
};

}  // namespace skymodel
