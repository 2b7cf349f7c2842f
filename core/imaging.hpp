#pragma once

#include <span>

#include "core/grid_design.hpp"
#include "core/pixel_frame.hpp"

// The adjoint of predicting an image, on any device.

namespace skymodel {

/// A block's correlations, weighted and joined into one Stokes parameter.
struct WeightedRows {
  /// Writes a row's values, and returns the sum of their weights. A sample that is flagged or not
  /// finite gives 0, as does one whose weight is not positive and finite.
  double read(std::size_t row, std::complex<double>* values) const;

  VisibilityBlock block;
  /// What a unit flux gives in each correlation.
  std::span<const std::complex<double>> responses;
  /// Take the data to be those of a unit flux at the phase centre.
  bool psf;
};

GridDesigner imaging_designer(const PixelFrame& frame, std::span<const Channel> channels,
                              double accuracy);

/// Adds the real part of the sum of value exp(-2 pi i (ul + vm + w(n - 1))) to each pixel.
struct AdjointJob {
  const Image& geometry;
  const PixelFrame& frame;
  std::span<const Channel> channels;
  std::span<const WeightedRows> blocks;
  /// It admits every row that has some weight.
  const GridDesign& design;
  std::size_t room;  ///< For this many pairs of planes at a time.
  View<double, 2> pixels;
};

}  // namespace skymodel
