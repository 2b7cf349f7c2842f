#include "io/model/image/pixels.hpp"

#include <algorithm>
#include <cmath>

namespace skymodel::io {
namespace {

/// Next to the peak of a beam that is only two pixels wide, the brightness is still a half.
bool stands_out(std::span<const float> pixels, std::size_t width, std::size_t index) {
  const auto rivals = [&](bool exists, std::size_t other) {
    return exists && 3 * std::abs(pixels[other]) > std::abs(pixels[index]);
  };
  const std::size_t x = index % width;
  return !rivals(x > 0, index - 1) && !rivals(x + 1 < width, index + 1) &&
         !rivals(index >= width, index - width) &&
         !rivals(index + width < pixels.size(), index + width);
}

}  // namespace

PixelSurvey survey_pixels(std::span<const float> pixels, std::size_t width) {
  PixelSurvey survey;
  float peak = 0;
  for (const float value : pixels) {
    if (value == 0) continue;
    ++(std::isnan(value) ? survey.blank : survey.filled);
    if (std::isfinite(value)) peak = std::max(peak, std::abs(value));
  }

  // The FFTs of a multi-scale CLEAN leave every pixel of its model at about 1e-8 of the peak.
  const float rounding = 1e-6F * peak;
  std::size_t bright = 0;
  std::size_t positive = 0;
  std::size_t negative = 0;
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    const float value = pixels[index];
    if (!(std::abs(value) > rounding)) continue;
    ++(value > 0 ? positive : negative);
    if (std::abs(value) < 1e-3F * peak) continue;
    ++bright;
    survey.sharp = survey.sharp || stands_out(pixels, width, index);
  }
  const std::size_t measured = pixels.size() - survey.blank;
  survey.noisy = 4 * std::min(positive, negative) > measured;
  survey.crowded = 2 * bright > measured;
  return survey;
}

}  // namespace skymodel::io
