#pragma once

#include "core/methods/sky_box.hpp"

namespace skymodel {

/// The first and last pixel of a row that count.
struct LitRow {
  std::size_t y;
  std::size_t first;
  std::size_t last;
};

/// The box about some of an image's pixels.
struct PixelFrame {
  /// There must be some rows, in ascending order.
  PixelFrame(const Image& image, std::vector<LitRow> lit, const Observation& observation);

  std::vector<LitRow> rows;
  /// Its tangent is on the image's own axes, and its x and y count pixels from `middle`.
  SkyBox box;
  std::array<std::size_t, 2> middle;
};

std::vector<LitRow> rows_on_the_sky(const Image& image);

}  // namespace skymodel
