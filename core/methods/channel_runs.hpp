#pragma once

#include <vector>

#include "core/base/index_range.hpp"
#include "core/sky/sources.hpp"

namespace skymodel {

/// Neighbouring channels of the observation that lie on or near a straight line, in wavelengths a
/// metre.
struct ChannelRun : IndexRange {
  double per_metre(double channel) const { return start + step * channel; }

  double start = 0;
  double step = 0;
  double unevenness = 0;  ///< The farthest that one is from the line; 0 if only by rounding.
};

/// Longer runs would gain nothing, and their FFTs would leave the cache.
inline constexpr std::size_t longest_run = 4096;

/// Cuts some channels into runs: at the ends of windows, where the smeared width changes, and where
/// a source's band starts or ends.
std::vector<ChannelRun> channel_runs(const Sources& sources, IndexRange range);

}  // namespace skymodel
