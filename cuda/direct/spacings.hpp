#pragma once

#include <span>

#include "core/sky/sources.hpp"
#include "cuda/speed.hpp"
#include "cuda/streams/chunk.hpp"

// All inline, since the cost model has this in a build without CUDA too.

namespace skymodel::cuda {

/// Even to within the rounding of a double, so that stepping costs no accuracy at any baseline.
inline bool evenly_spaced(std::span<const Channel> channels) {
  const double first = channels.front().per_metre;
  const double last = channels.back().per_metre;
  for (std::size_t index = 1; index + 1 < channels.size(); ++index) {
    const double part = static_cast<double>(index) / static_cast<double>(channels.size() - 1);
    const double actual = channels[index].per_metre;
    if (std::abs(first + part * (last - first) - actual) > 0x1p-50 * actual) return false;
  }
  return true;
}

/// How many of the first channels can be stepped through. Each granule is stepped on its own.
inline std::size_t even_at_start(std::span<const Channel> channels) {
  for (std::size_t first = 0; first < channels.size(); first += channel_granule) {
    const auto granule =
        channels.subspan(first, std::min<std::size_t>(channel_granule, channels.size() - first));
    if (evenly_spaced(granule)) continue;
    std::size_t count = 2;
    while (evenly_spaced(granule.first(count + 1))) ++count;
    return first + count;
  }
  return channels.size();
}

/// Some channels that one of the direct sum's kernels takes, in float.
struct Spacing {
  IndexRange channels;
  bool stepped;  ///< They are even, and many enough for that to help.
};

inline std::vector<Spacing> spacings_of(std::span<const Channel> channels, const Speed& speed) {
  // Fewer would not repay a tile's work in double, or launches of their own.
  const std::size_t fewest = speed.double_cost() <= 4 && channels.size() < 16 ? 4 : 16;
  std::vector<Spacing> spacings;
  for (std::size_t first = 0; first < channels.size();) {
    const std::size_t even = even_at_start(channels.subspan(first));
    const bool stepped = even >= fewest;
    // The last of a few may be the first of many.
    const std::size_t count = stepped ? even : std::max<std::size_t>(even - 1, 1);
    if (stepped || spacings.empty() || spacings.back().stepped)
      spacings.push_back({{first, 0}, stepped});
    spacings.back().channels.count += count;
    first += count;
  }
  return spacings;
}

}  // namespace skymodel::cuda
