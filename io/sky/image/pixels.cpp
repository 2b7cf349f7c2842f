#include "io/sky/image/pixels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace skymodel::io {
namespace {

/// Next to the peak of a beam that is only two pixels wide, the brightness is still a half.
bool is_isolated_peak(std::span<const float> pixels, std::size_t width, std::size_t x,
                      std::size_t y) {
  const std::size_t index = y * width + x;
  const auto is_comparable = [&](bool exists, std::size_t other) {
    return exists && 3 * std::abs(pixels[other]) > std::abs(pixels[index]);
  };
  return !is_comparable(x > 0, index - 1) && !is_comparable(x + 1 < width, index + 1) &&
         !is_comparable(index >= width, index - width) &&
         !is_comparable(index + width < pixels.size(), index + width);
}

}  // namespace

// The first two loops are written to vectorise. A plane's pixels can be counted in 32 bits.
PixelStatistics statistics_of(std::span<const float> pixels, std::size_t width) {
  // Sizes are in the order of their bits, with NaN above infinity.
  constexpr auto infinity = std::bit_cast<std::int32_t>(INFINITY);
  std::int32_t peak_bits = 0;
  std::uint32_t blank = 0;
  std::uint32_t zero = 0;
  for (const float value : pixels) {
    const auto size = std::bit_cast<std::int32_t>(std::abs(value));
    blank += size > infinity ? 1 : 0;
    zero += size == 0 ? 1 : 0;
    peak_bits = std::max(peak_bits, size & (size < infinity ? -1 : 0));
  }
  const auto peak = std::bit_cast<float>(peak_bits);
  PixelStatistics statistics = {.blank = blank, .non_zero = pixels.size() - blank - zero};
  if (statistics.non_zero == 0) return statistics;

  // The FFTs of a multi-scale CLEAN leave every pixel of its model at about 1e-8 of the peak.
  const float rounding = 1e-6F * peak;
  const float faintest = std::max(1e-3F * peak, std::numeric_limits<float>::denorm_min());
  std::uint32_t bright = 0;
  std::uint32_t positive = 0;
  std::uint32_t negative = 0;
  for (const float value : pixels) {
    positive += value > rounding ? 1 : 0;
    negative += value < -rounding ? 1 : 0;
    bright += std::abs(value) >= faintest ? 1 : 0;
  }
  for (std::size_t y = 0; y < pixels.size() / width && !statistics.sharp; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      statistics.sharp |=
          std::abs(pixels[y * width + x]) >= faintest && is_isolated_peak(pixels, width, x, y);
    }
  }
  const std::size_t measured = pixels.size() - statistics.blank;
  statistics.noisy = std::size_t{4} * std::min(positive, negative) > measured;
  statistics.mostly_bright = std::size_t{2} * bright > measured;
  return statistics;
}

void scale_pixels(std::span<float> pixels, float factor) {
  for (float& value : pixels) value = factor * (std::isnan(value) ? 0 : value);
}

}  // namespace skymodel::io
