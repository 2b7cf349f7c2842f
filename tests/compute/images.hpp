#pragma once

#include "skymodel/sky_model.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {

inline Image::Pixels pixels_of(std::vector<float> pixels) {
  return std::make_shared<const std::vector<float>>(std::move(pixels));
}

/// East is to the left, and the pixel (width / 2, height / 2) is at the phase centre.
inline Image centred_frame(std::size_t width, std::size_t height, double cell) {
  const auto half = [&](std::size_t side) {
    return cell * std::floor(static_cast<double>(side) / 2);
  };
  return {width, height, {half(width), -half(height)}, {-cell, 0}, {0, cell}};
}

inline Image::Pixels noise_pixels(Random& random, const Image& frame) {
  std::vector<float> pixels(frame.width * frame.height);
  for (float& pixel : pixels) pixel = static_cast<float>(random.between(-0.5, 1));
  return pixels_of(std::move(pixels));
}

}  // namespace skymodel::test
