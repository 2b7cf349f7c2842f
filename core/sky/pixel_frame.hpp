#pragma once

#include "core/methods/grid/sky_box.hpp"

namespace skymodel {

/// The first and last pixel of a row that count.
struct PixelSpan {
  std::size_t y;
  std::size_t first;
  std::size_t last;
};

/// The box about some of an image's pixels.
struct PixelFrame {
  /// There must be some rows, in ascending order.
  PixelFrame(const Image& image, std::vector<PixelSpan> spans, const Observation& observation);

  std::vector<PixelSpan> rows;
  /// Its tangent is on the image's own axes, and its x and y count pixels from `middle`.
  SkyBox box;
  std::array<std::size_t, 2> middle;
};

std::vector<PixelSpan> rows_on_the_sky(const Image& image);

}  // namespace skymodel
