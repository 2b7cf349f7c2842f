#include "core/methods/channel_runs.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "core/base/arithmetic.hpp"

namespace skymodel {
namespace {

/// A few roundings of a double, relative to a frequency.
constexpr double frequency_rounding = 0x1p-50;

std::set<double> band_edges(const Sources& sources) {
  std::set<double> edges(sources.shared_bends.begin(), sources.shared_bends.end());
  for (const Brightness& source : sources.brightness) {
    if (source.band_start > 0) edges.insert(source.band_start);
    if (std::isfinite(source.band_end)) edges.insert(source.band_end);
  }
  return edges;
}

/// Cuts a range where a step differs from the one before it by more than `slack` of its size.
std::vector<IndexRange> cut(const std::vector<Channel>& channels, IndexRange range,
                            const std::set<double>& edges, double slack) {
  std::vector<IndexRange> pieces = {{range.first, 1}};
  for (std::size_t next = range.first + 1; next < range.end(); ++next) {
    const Channel& last = channels[next - 1];
    const double width = channels[pieces.back().first].width;
    // Widths that were found as differences have the rounding of the frequencies.
    const double rounding = 2 * frequency_rounding * last.per_metre;
    bool joins =
        std::abs(channels[next].width - width) <= rounding + (slack > 0 ? 1e-3 * width : 0) &&
        edges.upper_bound(channels[next].frequency) == edges.upper_bound(last.frequency);
    if (joins && pieces.back().count >= 2 && std::isfinite(slack)) {
      const double step = last.per_metre - channels[next - 2].per_metre;
      joins = std::abs(channels[next].per_metre - last.per_metre - step) <=
              slack * std::abs(step) + rounding;
    }
    if (!joins) pieces.push_back({next, 0});
    pieces.back().count += 1;
  }
  return pieces;
}

void add_runs(const Sources& sources, IndexRange range, std::vector<ChannelRun>& runs) {
  std::size_t done = range.first;
  for (std::size_t parts = divide_up(range.count, longest_run); parts > 0; --parts) {
    runs.push_back(run_of(sources, {done, (range.end() - done) / parts}));
    done = runs.back().end();
  }
}

void add_runs_between_gaps(const Sources& sources, IndexRange range,
                           std::vector<ChannelRun>& runs) {
  double widest = 0;
  double all = 0;
  std::size_t beyond = 0;
  for (std::size_t next = range.first + 1; next < range.end(); ++next) {
    const double gap =
        std::abs(sources.channels[next].per_metre - sources.channels[next - 1].per_metre);
    all += gap;
    if (gap <= widest) continue;
    widest = gap;
    beyond = next;
  }
  if (range.count < 8 || 2 * widest <= all) return add_runs(sources, range, runs);
  add_runs_between_gaps(sources, {range.first, beyond - range.first}, runs);
  add_runs_between_gaps(sources, {beyond, range.end() - beyond}, runs);
}

}  // namespace

ChannelRun run_of(const Sources& sources, IndexRange channels) {
  const auto own = std::span(sources.channels).subspan(channels.first, channels.count);
  const double span = own.back().per_metre - own.front().per_metre;
  ChannelRun run = {channels, own.front().per_metre,
                    own.size() == 1 ? 0 : span / static_cast<double>(own.size() - 1)};
  for (std::size_t index = 0; index < own.size(); ++index) {
    const double miss = own[index].per_metre - run.per_metre(static_cast<double>(index));
    run.unevenness = std::max(run.unevenness, std::abs(miss));
    if (own[index].width == own.front().width) continue;
    run.width_spread =
        std::max(run.width_spread, std::abs(own[index].width / own.front().width - 1));
  }
  const auto [lowest, highest] = std::ranges::minmax_element(own, {}, &Channel::per_metre);
  run.lowest = channels.first + (lowest - own.begin());
  run.highest = channels.first + (highest - own.begin());
  if (run.unevenness <= frequency_rounding * highest->per_metre) run.unevenness = 0;
  return run;
}

std::vector<ChannelRun> channel_runs(const Sources& sources, IndexRange range) {
  // Exact runs serve every row. Nearly even ones serve only those that are short enough, so they
  // are taken only if the exact ones are very short.
  const std::set<double> edges = band_edges(sources);
  std::vector<IndexRange> pieces = cut(sources.channels, range, edges, 0);
  if (range.count < 8 * pieces.size()) pieces = cut(sources.channels, range, edges, 1e-2);
  std::vector<ChannelRun> runs;
  for (const IndexRange piece : pieces) add_runs(sources, piece, runs);
  return runs;
}

std::vector<ChannelRun> uneven_runs(const Sources& sources, IndexRange range) {
  std::vector<ChannelRun> runs;
  for (const IndexRange piece : cut(sources.channels, range, band_edges(sources), INFINITY)) {
    add_runs_between_gaps(sources, piece, runs);
  }
  return runs;
}

}  // namespace skymodel
