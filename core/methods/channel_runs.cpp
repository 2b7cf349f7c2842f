#include "core/methods/channel_runs.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "core/base/arithmetic.hpp"

namespace skymodel {
namespace {

/// A few roundings of a double, relative to a frequency.
constexpr double frequency_rounding = 0x1p-50;

ChannelRun run_through(const std::vector<Channel>& channels, std::size_t first, std::size_t count) {
  const double start = channels[first].per_metre;
  const double end = channels[first + count - 1].per_metre;
  ChannelRun run = {
      {first, count}, start, count == 1 ? 0 : (end - start) / static_cast<double>(count - 1)};
  for (std::size_t index = 0; index < count; ++index) {
    const double miss =
        channels[first + index].per_metre - run.per_metre(static_cast<double>(index));
    run.unevenness = std::max(run.unevenness, std::abs(miss));
  }
  if (run.unevenness <= frequency_rounding * std::max(start, end)) run.unevenness = 0;
  return run;
}

/// Where each run ends, if a step may differ from the one before it by `slack` of its size.
std::vector<std::size_t> run_ends(std::span<const Channel> channels, const std::set<double>& edges,
                                  double slack) {
  std::vector<std::size_t> ends;
  for (std::size_t first = 0, next = 1; next < channels.size(); ++next) {
    const Channel& last = channels[next - 1];
    bool joins = channels[next].width == last.width &&
                 edges.upper_bound(channels[next].frequency) == edges.upper_bound(last.frequency);
    if (joins && next - first >= 2) {
      const double step = last.per_metre - channels[next - 2].per_metre;
      joins = std::abs(channels[next].per_metre - last.per_metre - step) <=
              slack * std::abs(step) + 2 * frequency_rounding * last.per_metre;
    }
    if (!joins) ends.push_back(first = next);
  }
  ends.push_back(channels.size());
  return ends;
}

}  // namespace

std::vector<ChannelRun> channel_runs(const Sources& sources, IndexRange range) {
  std::set<double> edges;
  for (const Brightness& source : sources.brightness) {
    if (source.band_start > 0) edges.insert(source.band_start);
    if (std::isfinite(source.band_end)) edges.insert(source.band_end);
  }
  // Exact runs serve every row. Nearly even ones serve only those that are short enough, so they
  // are taken only if the exact ones are very short.
  const auto channels = std::span(sources.channels).subspan(range.first, range.count);
  std::vector<std::size_t> ends = run_ends(channels, edges, 0);
  if (range.count < 8 * ends.size()) ends = run_ends(channels, edges, 1e-2);

  std::vector<ChannelRun> runs;
  std::size_t done = 0;
  for (const std::size_t end : ends) {
    for (std::size_t parts = divide_up(end - done, longest_run); parts > 0; --parts) {
      runs.push_back(run_through(sources.channels, range.first + done, (end - done) / parts));
      done += runs.back().count;
    }
  }
  return runs;
}

}  // namespace skymodel
