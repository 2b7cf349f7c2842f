#pragma once

#include <span>

#include "skymodel/sky_model.hpp"

namespace skymodel::io {

/// Of one plane.
struct PixelStatistics {
  std::size_t blank = 0;
  std::size_t non_zero = 0;  ///< Neither blank nor zero.
  /// Much of it is of each sign, well above rounding.
  bool noisy = false;
  /// Most of it is bright, which is above a thousandth of the peak.
  bool mostly_bright = false;
  /// Some bright pixel stands out from its neighbours, as none can after convolution with a beam.
  bool sharp = false;
};

PixelStatistics statistics_of(std::span<const float> pixels, std::size_t width);

inline Image::Pixels shared_plane(std::vector<float>&& pixels) {
  return std::make_shared<const std::vector<float>>(std::move(pixels));
}

/// Multiplies the pixels, and makes the blank ones 0.
void scale_pixels(std::span<float> pixels, float factor);

}  // namespace skymodel::io
