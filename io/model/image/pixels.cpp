#include "io/model/image/pixels.hpp"

#include <algorithm>
#include <cmath>

namespace skymodel::io {

PixelSurvey survey_pixels(std::span<const float> pixels) {
  PixelSurvey survey;
  float peak = 0;
  for (const float value : pixels) {
    if (value == 0) continue;
    ++(std::isnan(value) ? survey.blank : survey.filled);
    if (!std::isfinite(value)) continue;
    survey.sum += value;
    survey.absolute_sum += std::abs(value);
    peak = std::max(peak, std::abs(value));
  }

  // The FFTs of a multi-scale CLEAN leave every pixel of its model at about 1e-8 of the peak.
  const float rounding = 1e-6F * peak;
  const float bright = 1e-3F * peak;
  std::size_t positive = 0;
  std::size_t negative = 0;
  for (std::size_t index = 0; index < pixels.size(); ++index) {
    const float value = pixels[index];
    if (!(std::abs(value) > rounding)) continue;
    ++(value > 0 ? positive : negative);
    if (survey.sharp || std::abs(value) < bright) continue;
    // Next to the peak of a beam that is two pixels wide, the brightness is a half.
    const auto is_faint = [&](std::size_t other) {
      return other >= pixels.size() || !(3 * std::abs(pixels[other]) > std::abs(value));
    };
    survey.sharp = is_faint(index - 1) && is_faint(index + 1);
  }
  survey.noisy = 4 * std::min(positive, negative) > pixels.size() - survey.blank;
  return survey;
}

}  // namespace skymodel::io
