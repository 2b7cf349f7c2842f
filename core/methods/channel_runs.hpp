#pragma once

#include <vector>

#include "core/base/index_range.hpp"
#include "core/sky/sources.hpp"

namespace skymodel {

/// Neighbouring channels of the observation, and the straight line through the first and the last,
/// in wavelengths a metre.
struct ChannelRun : IndexRange {
  double per_metre(double channel) const { return start + step * channel; }

  double start = 0;
  double step = 0;
  double unevenness = 0;  ///< The farthest that one is from the line; 0 if only by rounding.
  /// The most that a smeared width differs from the first's, as a share of that.
  double width_spread = 0;
  std::size_t lowest = 0;  ///< The observation's channel that has the run's lowest frequency.
  std::size_t highest = 0;
};

/// Longer runs would gain nothing, and their FFTs would leave the cache.
inline constexpr std::size_t longest_run = 4096;

ChannelRun run_of(const Sources& sources, IndexRange channels);

/// Cuts some channels into runs that are even or nearly so: at the ends of windows, where the
/// smeared width changes, and where a source's band starts or ends.
std::vector<ChannelRun> channel_runs(const Sources& sources, IndexRange range);

/// The same, for runs of any spacing. A gap ends one only if it is wider than all the rest.
std::vector<ChannelRun> uneven_runs(const Sources& sources, IndexRange range);

}  // namespace skymodel
