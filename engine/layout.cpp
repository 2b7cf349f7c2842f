#include "engine/layout.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/costs.hpp"
#include "engine/grid_choice.hpp"

namespace skymodel {
namespace {

/// With this many, `delay` can already need tens of megabytes for each thread.
constexpr int most_layers = 64;

/// A multi-scale clean has fewer scales than this.
constexpr std::size_t most_ellipses = 16;

double cancellable(const Expansion& group, const ErrorBudget& budget) {
  return std::min(group.sum, budget.sum - group.sum);
}

/// docs/methods.md derives these figures.
bool float_suffices(Method method, const Expansion& group, const ErrorBudget& budget) {
  const bool in_range = budget.spread >= 1e-12 && budget.sum <= 1e25;
  const double in_step = method == Method::factored ? 3e-7 : 2.5e-8;
  const double independent = method == Method::grid ? budget.grid_rounding() : 3e-6 * budget.spread;
  return in_range && std::max({independent, in_step * group.sum,
                               2e-7 * cancellable(group, budget)}) <= budget.error;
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

  /// Any grids get at most `memory`.
  Segment best_for(const ChannelRun& run, std::size_t memory) const {
    Segment plain = all_direct(run.first, run.count);
    const double job_seconds =
        static_cast<double>(options_.expected_rows) * plain.parts.front().seconds_per_row;
    const bool few_channels = run.count < 4 && options_.typical_uvw.empty();
    if (options_.method == Method::automatic &&
        (few_channels || job_seconds < 2 * expanding_seconds(sources_))) {
      return plain;
    }

    const ErrorBudget budget(sources_, run, options_.accuracy);
    Expansions expansions(sources_, run, budget);
    Segment segment = {run.first, run.count};
    Members& rest = expansions.rest;
    for (Expansion& group : expansions.groups) {
      const bool alone = expansions.groups.size() == 1;
      for (Part& part : parts_for(std::move(group), budget, alone, memory)) {
        const Members& members = part.expansion.members;
        if (part.method == Method::direct && !part.grid) {
          rest.insert(rest.end(), members.begin(), members.end());
          continue;
        }
        if (part.grid) memory -= part.grid->bytes;
        segment.parts.push_back(std::move(part));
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

  std::optional<Part> layered_part(Method method, const Expansion& group,
                                   const ErrorBudget& budget) const {
    Part part = {.method = method,
                 .in_float = float_suffices(method, group, budget),
                 .sources = group.members.size(),
                 .seconds_per_row = storing_seconds(sources_, group.run.count, method)};
    if (method == Method::factored) {
      part.seconds_per_row += factored_seconds(sources_, group, part.in_float);
      return part;
    }
    part.delay = DelayDesign::make(group.run, budget, part.in_float);
    if (!part.delay && std::exchange(part.in_float, false))
      part.delay = DelayDesign::make(group.run, budget, false);
    if (!part.delay) return {};
    part.seconds_per_row += delay_seconds(sources_, group, *part.delay, part.in_float);
    return part;
  }

  bool can_layer(int rank, const ErrorBudget& budget) const {
    // Below this, a channel's flux is so far under the rest of the run's that rounding would show.
    constexpr double finest = 2e-14;
    return rank * sources_.planes.count <= most_layers && budget.error >= finest * budget.spread;
  }

  /// The named method if it is able, or else the cheapest, with no grid and no expansion.
  Part best_part(const Expansion& group, const ErrorBudget& budget, bool alone) const {
    Part best = direct_part({{group.shape, group.members.size()}}, group.run.count);
    // Groups that go to the direct sum are stored together.
    if (!alone) best.seconds_per_row -= storing_seconds(sources_, group.run.count, Method::direct);
    if (!can_layer(group.rank(), budget)) return best;

    const Method wanted = options_.method;
    if (wanted == Method::factored || wanted == Method::delay)
      return layered_part(wanted, group, budget).value_or(best);
    for (const Method method : {Method::factored, Method::delay}) {
      const std::optional<Part> part = layered_part(method, group, budget);
      if (part && part->seconds_per_row < best.seconds_per_row) best = *part;
    }
    return best;
  }

  bool may_have_a_grid(const Part& part) const {
    if (options_.typical_uvw.empty()) return false;
    // The search itself takes a few milliseconds.
    constexpr double shortest_job = 0.05;
    return options_.method == Method::grid ||
           (options_.method == Method::automatic && part.sources >= 200 &&
            static_cast<double>(options_.expected_rows) * part.seconds_per_row > shortest_job);
  }

  /// The part's members must have one ellipse.
  void offer_a_grid(Part& part, ErrorBudget budget, std::size_t memory) const {
    const Expansion& group = part.expansion;
    if (!can_layer(group.untapered_rank, budget)) return;
    const auto channels = std::span(sources_.channels).subspan(group.run.first, group.run.count);
    const SkyBox box = SkyBox::around(sources_, group.members);
    std::vector<Baseline> rows = typical_rows(options_);
    budget.nearby =
        std::max(group.sum * share_seen_near(rows, box, channels), cancellable(group, budget));
    const auto designer = GridDesigner::make(box, false, sources_.earth, channels, budget);
    if (!designer) return;
    const double storing = storing_seconds(sources_, channels.size(), Method::grid);
    part.grid = choose_grid({.designer = *designer,
                             .work = {channels, group.untapered_rank * sources_.planes.count,
                                      part.sources, float_suffices(Method::grid, group, budget)},
                             .rows = options_.expected_rows,
                             .memory = memory,
                             .other_seconds_per_row = part.seconds_per_row - storing,
                             .insist = options_.method == Method::grid},
                            std::move(rows));
    if (part.grid) part.seconds_per_row = part.grid->seconds_per_row + storing;
  }

  /// A grid serves one ellipse, so Gaussians that have only a few may be better apart.
  std::vector<Part> parts_for(Expansion group, const ErrorBudget& budget, bool alone,
                              std::size_t memory) const {
    std::vector<Part> whole = {best_part(group, budget, alone)};
    Part& part = whole.front();
    part.expansion = std::move(group);
    if (!may_have_a_grid(part)) return whole;
    if (part.expansion.shape == ShapeKind::point) {
      offer_a_grid(part, budget, memory);
      return whole;
    }

    std::vector<Part> apart;
    double seconds = 0;
    std::vector<Expansion> alike = part.expansion.by_ellipse(sources_, most_ellipses);
    for (Expansion& some : alike) {
      Part& own = apart.emplace_back(best_part(some, budget, false));
      own.expansion = std::move(some);
      if (may_have_a_grid(own)) offer_a_grid(own, budget, memory / alike.size());
      seconds += own.seconds_per_row;
    }
    const bool better = options_.method == Method::grid || seconds < part.seconds_per_row;
    const bool gridded =
        std::ranges::any_of(apart, [](const Part& own) { return own.grid.has_value(); });
    return gridded && better ? std::move(apart) : std::move(whole);
  }

  const Sources& sources_;
  const Options& options_;
  bool direct_in_float_;
  std::map<ShapeKind, std::size_t> shapes_;
};

}  // namespace

Layout lay_out(const Sources& sources, std::size_t first_channel, std::size_t channels,
               const Options& options) {
  const SegmentPlanner planner(sources, options);
  if (options.method == Method::direct || sources.sources.empty()) {
    return {planner.all_direct(first_channel, channels)};
  }
  Layout layout;
  const std::vector<ChannelRun> runs = channel_runs(sources, first_channel, channels);
  for (const ChannelRun& run : runs) {
    Segment segment = planner.best_for(run, options.memory / runs.size());
    if (!layout.empty() && layout.back().all_direct() && segment.all_direct()) {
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

std::size_t grid_bytes(const Layout& layout) {
  std::size_t bytes = 0;
  for (const Segment& segment : layout) {
    for (const Part& part : segment.parts) bytes += part.grid ? part.grid->bytes : 0;
  }
  return bytes;
}

Method main_method(const Layout& layout) {
  std::map<Method, double> terms;
  for (const Segment& segment : layout) {
    for (const Part& part : segment.parts) {
      const auto all = static_cast<double>(part.sources * segment.count);
      const double share = part.grid ? part.grid->share : 0;
      terms[part.method] += (1 - share) * all;
      terms[Method::grid] += share * all;
    }
  }
  return std::ranges::max_element(terms, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace skymodel
