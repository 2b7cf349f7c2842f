#include "engine/planner.hpp"

#include <algorithm>
#include <map>

#include "core/base/memory_budget.hpp"
#include "engine/grid_planner.hpp"

namespace skymodel {
namespace {

/// With this many, `delay` can already need tens of megabytes for each thread.
constexpr int most_layers = 64;

/// A multi-scale clean has fewer scales than this.
constexpr std::size_t most_ellipses = 16;

/// A grid is rounded alike on every device. docs/methods.md derives these figures.
bool grid_in_float(const Expansion& group, const ErrorBudget& budget) {
  return budget.in_range_of_float() &&
         std::max({budget.grid_rounding(), 2.5e-8 * group.sum,
                   2e-7 * budget.cancellable(group.sum)}) <= budget.error;
}

class SegmentPlanner {
 public:
  SegmentPlanner(const Sources& sources, const Options& options, const CostModel& costs)
      : sources_(sources),
        options_(options),
        costs_(costs),
        direct_in_float_(costs.direct_in_float(sources, options.accuracy)),
        room_for_tables_(options.memory) {
    for (const Batch& batch : sources.batches) shapes_[batch.shape] += batch.count;
  }

  Segment all_direct(IndexRange channels) const {
    return {channels, {direct_part(shapes_, channels.count)}};
  }

  /// Whether the direct sum of some channels would be over before `seconds` of planning paid off.
  bool too_small_for(double seconds, IndexRange channels) const {
    return options_.method == Method::automatic &&
           job_seconds(direct_part(shapes_, channels.count)) < 2 * seconds;
  }

  /// Any grids get at most `memory`.
  Segment best_for(const ChannelRun& run, std::size_t memory) {
    const bool few_channels = options_.method == Method::automatic &&
                              options_.typical_uvw.empty() &&
                              run.count < std::max<std::size_t>(costs_.figures.narrowest_run, 4);
    if (few_channels ||
        too_small_for(costs_.figures.segment_seconds + expanding_seconds(sources_), run)) {
      return all_direct(run);
    }

    const ErrorBudget budget(sources_, run, options_.accuracy);
    Expansions expansions(sources_, run, budget);
    Segment segment = {run};
    SourceIndices& rest = expansions.rest;
    for (Expansion& group : expansions.groups) {
      const bool alone = expansions.groups.size() == 1;
      for (Part& part : parts_for(std::move(group), budget, alone, memory)) {
        const SourceIndices& members = part.expansion.members;
        if (part.method == Method::direct && !part.grid) {
          rest.insert(rest.end(), members.begin(), members.end());
          continue;
        }
        if (part.grid) memory -= part.grid->bytes;
        if (part.method != Method::direct) {
          room_for_tables_ -= std::min(room_for_tables_, table_bytes(part.expansion));
        }
        segment.parts.push_back(std::move(part));
      }
    }
    if (segment.parts.empty()) return all_direct(run);
    if (!rest.empty()) {
      std::ranges::sort(rest);
      std::map<ShapeKind, std::size_t> shapes;
      for (const std::uint32_t index : rest) shapes[sources_.batch_of(index).shape] += 1;
      segment.parts.push_back(direct_part(shapes, run.count));
      segment.parts.back().expansion.members = std::move(rest);
    }
    return segment;
  }

 private:
  double job_seconds(const Part& part) const {
    return static_cast<double>(options_.expected_rows) * part.seconds_per_row;
  }

  double storing_seconds(std::size_t channels, Method method) const {
    return costs_.storing_seconds(sources_.planes, channels, method);
  }

  std::size_t table_bytes(const Expansion& group) const {
    return costs_.table_bytes(group.members.size(), group.rank() * sources_.planes.count);
  }

  Part direct_part(const std::map<ShapeKind, std::size_t>& shapes, std::size_t channels) const {
    Part part = {.in_float = direct_in_float_,
                 .seconds_per_row = storing_seconds(channels, Method::direct)};
    for (const auto& [shape, count] : shapes) {
      part.sources += count;
      part.seconds_per_row +=
          costs_.direct_seconds(sources_, count, shape, channels, direct_in_float_);
    }
    return part;
  }

  std::optional<Part> layered_part(Method method, const Expansion& group,
                                   const ErrorBudget& budget) const {
    Part part = {.method = method,
                 .in_float = costs_.layers_in_float(method, group, budget, {}),
                 .sources = group.members.size(),
                 .seconds_per_row = storing_seconds(group.run.count, method)};
    if (method == Method::factored) {
      part.seconds_per_row += costs_.factored_seconds(sources_, group, part.in_float);
      return part;
    }
    if (!costs_.figures.has_fft) return {};
    if (part.in_float) part.delay = DelayDesign::make(group.run, budget, true);
    part.in_float = part.delay && costs_.layers_in_float(method, group, budget, part.delay);
    if (!part.in_float) part.delay = DelayDesign::make(group.run, budget, false);
    if (!part.delay) return {};
    part.seconds_per_row += costs_.delay_seconds(sources_, group, *part.delay, part.in_float);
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
    if (!alone) best.seconds_per_row -= storing_seconds(group.run.count, Method::direct);
    if (!can_layer(group.rank(), budget)) return best;

    const Method wanted = options_.method;
    if (wanted == Method::factored || wanted == Method::delay)
      return layered_part(wanted, group, budget).value_or(best);
    if (group.run.count < costs_.figures.narrowest_run) return best;
    if (costs_.figures.holds_all_tables && table_bytes(group) > room_for_tables_) return best;
    for (const Method method : {Method::factored, Method::delay}) {
      const std::optional<Part> part = layered_part(method, group, budget);
      if (part && part->seconds_per_row < best.seconds_per_row) best = *part;
    }
    return best;
  }

  bool may_have_a_grid(const Part& part) const {
    if (options_.typical_uvw.empty() || !costs_.figures.has_fft) return false;
    // The search itself takes a few milliseconds.
    constexpr double shortest_job = 0.05;
    return options_.method == Method::grid ||
           (options_.method == Method::automatic && part.sources >= 200 &&
            job_seconds(part) > shortest_job);
  }

  /// The part's members must have one ellipse.
  void offer_a_grid(Part& part, ErrorBudget budget, std::size_t memory) const {
    const Expansion& group = part.expansion;
    if (!can_layer(group.untapered_rank, budget)) return;
    const auto channels = std::span(sources_.channels).subspan(group.run.first, group.run.count);
    const SkyBox box = SkyBox::around(sources_, group.members);
    std::vector<Baseline> rows = typical_rows(options_);
    budget.nearby =
        std::max(group.sum * share_seen_near(rows, box, channels), budget.cancellable(group.sum));
    const auto designer = GridDesigner::make(box, false, sources_.earth, channels, budget);
    if (!designer) return;
    const double storing = storing_seconds(channels.size(), Method::grid);
    part.grid = plan_grid({.costs = costs_,
                           .designer = *designer,
                           .work = {channels, group.untapered_rank * sources_.planes.count,
                                    part.sources, grid_in_float(group, budget)},
                           .rows = options_.expected_rows,
                           .memory = memory,
                           .other_seconds_per_row = part.seconds_per_row - storing,
                           .forced = options_.method == Method::grid},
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
      if (may_have_a_grid(own))
        offer_a_grid(own, budget, PlanMemory{memory}.for_each(alike.size()));
      seconds += own.seconds_per_row;
    }
    const bool better = options_.method == Method::grid || seconds < part.seconds_per_row;
    const bool gridded =
        std::ranges::any_of(apart, [](const Part& own) { return own.grid.has_value(); });
    return gridded && better ? std::move(apart) : std::move(whole);
  }

  const Sources& sources_;
  const Options& options_;
  const CostModel& costs_;
  bool direct_in_float_;
  std::size_t room_for_tables_;
  std::map<ShapeKind, std::size_t> shapes_;
};

}  // namespace

Plan make_plan(const Sources& sources, IndexRange channels, const Options& options,
               const CostModel& costs) {
  SegmentPlanner planner(sources, options, costs);
  if (options.method == Method::direct || sources.sources.empty() ||
      planner.too_small_for(costs.figures.startup_seconds, channels)) {
    return {planner.all_direct(channels)};
  }
  Plan plan;
  const std::vector<ChannelRun> runs = channel_runs(sources, channels);
  for (const ChannelRun& run : runs) {
    Segment segment = planner.best_for(run, PlanMemory{options.memory}.for_each(runs.size()));
    if (!plan.empty() && plan.back().all_direct() && segment.all_direct()) {
      const IndexRange before = plan.back().channels;
      plan.back() = planner.all_direct({before.first, before.count + run.count});
    } else {
      plan.push_back(std::move(segment));
    }
  }
  return plan;
}

double seconds_per_row(const Plan& plan) {
  double seconds = 0;
  for (const Segment& segment : plan) {
    for (const Part& part : segment.parts) seconds += part.seconds_per_row;
  }
  return seconds;
}

bool uses(const Plan& plan, Method method) {
  if (method == Method::grid) return grid_bytes(plan) > 0;
  return std::ranges::any_of(plan, [&](const Segment& segment) {
    return std::ranges::count(segment.parts, method, &Part::method) > 0;
  });
}

std::size_t grid_bytes(const Plan& plan) {
  std::size_t bytes = 0;
  for (const Segment& segment : plan) {
    for (const Part& part : segment.parts) bytes += part.grid ? part.grid->bytes : 0;
  }
  return bytes;
}

Method main_method(const Plan& plan) {
  std::map<Method, double> terms;
  for (const Segment& segment : plan) {
    for (const Part& part : segment.parts) {
      const auto all = static_cast<double>(part.sources * segment.channels.count);
      const double share = part.grid ? part.grid->share : 0;
      terms[part.method] += (1 - share) * all;
      terms[Method::grid] += share * all;
    }
  }
  return std::ranges::max_element(terms, {}, [](const auto& each) { return each.second; })->first;
}

}  // namespace skymodel
