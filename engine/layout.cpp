#include "engine/layout.hpp"

#include <algorithm>
#include <map>

#include "engine/costs.hpp"

namespace skymodel {
namespace {

/// More would need tens of megabytes for each thread.
constexpr int most_layers = 64;

/// docs/methods.md derives these figures.
bool float_suffices(Method method, const Expansion& group, const Allowance& allowance) {
  const bool in_range = allowance.spread >= 1e-12 && allowance.sum <= 1e25;
  const double in_step = method == Method::delay ? 2.5e-8 : 3e-7;
  const double cancelled = std::min(group.sum, allowance.sum - group.sum);
  return in_range && std::max({3e-6 * allowance.spread, in_step * group.sum, 2e-7 * cancelled}) <=
                         allowance.error;
}

class SegmentPlanner {
 public:
  SegmentPlanner(const Sources& sources, const Options& options)
      : sources_(sources),
        options_(options),
        direct_in_float_(sources.float_suffices(options.accuracy)) {
    for (const Batch& batch : sources.batches) shapes_[batch.shape] += batch.count;
  }

  Segment all_direct(std::size_t first, std::size_t count) const {
    return {first, count, {direct_part(shapes_, count)}};
  }

  Segment best_for(const ChannelRun& run) const {
    Segment plain = all_direct(run.first, run.count);
    const double plain_seconds = plain.parts.front().seconds_per_row;
    const bool automatic = options_.method == Method::automatic;
    if (automatic && (run.count < 4 || static_cast<double>(options_.expected_rows) * plain_seconds <
                                           2 * expanding_seconds(sources_))) {
      return plain;
    }

    const Allowance allowance(sources_, run, options_.accuracy);
    Expansions expansions(sources_, run, allowance);
    Segment segment = {run.first, run.count};
    Members& rest = expansions.rest;
    for (Expansion& group : expansions.groups) {
      std::optional<Part> part = layered_part(group, allowance);
      if (part && (!automatic || part->seconds_per_row <
                                     direct_seconds(sources_, group.members.size(), group.shape,
                                                    run.count, direct_in_float_) +
                                         (expansions.groups.size() == 1
                                              ? storing_seconds(sources_, run.count, Method::direct)
                                              : 0))) {
        part->expansion = std::move(group);
        segment.parts.push_back(*std::move(part));
      } else {
        rest.insert(rest.end(), group.members.begin(), group.members.end());
      }
    }
    if (segment.parts.empty()) return plain;
    if (!rest.empty()) {
      std::ranges::sort(rest);
      std::map<ShapeKind, std::size_t> shapes;
      for (const std::uint32_t index : rest) shapes[sources_.shape_of(index)] += 1;
      segment.parts.push_back(direct_part(shapes, run.count));
      segment.parts.back().expansion.members = std::move(rest);
    }
    return segment;
  }

 private:
  Part direct_part(const std::map<ShapeKind, std::size_t>& shapes, std::size_t channels) const {
    Part part = {.in_float = direct_in_float_,
                 .seconds_per_row = storing_seconds(sources_, channels, Method::direct)};
    for (const auto& [shape, count] : shapes) {
      part.sources += count;
      part.seconds_per_row += direct_seconds(sources_, count, shape, channels, direct_in_float_);
    }
    return part;
  }

  /// The cheaper of the methods that are allowed and able. Its expansion is left empty.
  std::optional<Part> layered_part(const Expansion& group, const Allowance& allowance) const {
    // Below this, a channel's flux is so far under the rest of the run's that rounding would show.
    constexpr double finest = 2e-14;
    if (group.rank() * sources_.planes.count > most_layers ||
        allowance.error < finest * allowance.spread)
      return {};
    std::optional<Part> best;
    for (const Method method : {Method::factored, Method::delay}) {
      if (options_.method != Method::automatic && options_.method != method) continue;
      Part part = {.method = method,
                   .in_float = float_suffices(method, group, allowance),
                   .sources = group.members.size()};
      if (method == Method::factored) {
        part.seconds_per_row = factored_seconds(sources_, group, part.in_float);
      } else {
        part.delay = DelayDesign::make(group.run, allowance, part.in_float);
        if (!part.delay && part.in_float) {
          part.in_float = false;
          part.delay = DelayDesign::make(group.run, allowance, false);
        }
        if (!part.delay) continue;
        part.seconds_per_row = delay_seconds(sources_, group, *part.delay, part.in_float);
      }
      part.seconds_per_row += storing_seconds(sources_, group.run.count, method);
      if (!best || part.seconds_per_row < best->seconds_per_row) best = std::move(part);
    }
    return best;
  }

  const Sources& sources_;
  const Options& options_;
  bool direct_in_float_;
  std::map<ShapeKind, std::size_t> shapes_;
};

bool is_all_direct(const Segment& segment) {
  return segment.parts.front().method == Method::direct;
}

}  // namespace

Layout lay_out(const Sources& sources, std::size_t first_channel, std::size_t channels,
               const Options& options) {
  const SegmentPlanner planner(sources, options);
  if (options.method == Method::direct || sources.sources.empty()) {
    return {planner.all_direct(first_channel, channels)};
  }
  Layout layout;
  for (const ChannelRun& run : channel_runs(sources, first_channel, channels)) {
    Segment segment = planner.best_for(run);
    if (!layout.empty() && is_all_direct(layout.back()) && is_all_direct(segment)) {
      layout.back() = planner.all_direct(layout.back().first, layout.back().count + run.count);
    } else {
      layout.push_back(std::move(segment));
    }
  }
  return layout;
}

double seconds_per_row(const Layout& layout) {
  double seconds = 0;
  for (const Segment& segment : layout) {
    for (const Part& part : segment.parts) seconds += part.seconds_per_row;
  }
  return seconds;
}

Method main_method(const Layout& layout) {
  std::map<Method, std::size_t> terms;
  for (const Segment& segment : layout) {
    for (const Part& part : segment.parts) terms[part.method] += part.sources * segment.count;
  }
  return std::ranges::max_element(terms, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace skymodel
