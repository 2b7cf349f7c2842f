#include "engine/planner/run_planner.hpp"

#include <algorithm>
#include <map>

#include "core/base/memory_budget.hpp"
#include "core/methods/grid/gaussian_sky.hpp"
#include "engine/planner/grid_planner.hpp"
#include "engine/planner/planner.hpp"
#include "engine/planner/splits.hpp"

namespace skymodel {
namespace {

using Parts = std::vector<Part>;

/// With this many, `delay` can already need tens of megabytes for each thread.
constexpr int most_layers = 64;

/// A multi-scale clean has fewer scales than this.
constexpr std::size_t most_ellipses = 16;

/// About what it takes to size one grid.
constexpr double grid_search_seconds = 2e-3;

/// A grid is rounded alike on every device. docs/internals/methods.md derives these figures.
bool grid_in_float(const Expansion& group, const ErrorBudget& budget) {
  return budget.in_range_of_float() &&
         std::max({budget.grid_rounding(), 2.5e-8 * group.sum,
                   2e-7 * budget.cancellable(group.sum)}) <= budget.error;
}

void append_parts(Parts& parts, Parts more) {
  std::ranges::move(more, std::back_inserter(parts));
}

class RunPlanner {
 public:
  RunPlanner(const PlanRequest& request, const ChannelRun& run, const ErrorBudget& budget,
             const SourceIndices& apart, std::size_t room_for_tables)
      : request_(request),
        sources_(request.sources),
        costs_(request.costs),
        wanted_(request.options.method),
        run_(run),
        budget_(budget),
        expander_(sources_, run, budget, apart),
        room_for_tables_(room_for_tables) {}

  Segment plan(std::size_t memory) {
    Parts parts;
    if (!expander_.smooth().empty()) parts = with_splits(expander_.smooth(), memory).parts;
    if (!expander_.rest().empty())
      parts.push_back(request_.direct_part(run_.count, expander_.rest()));
    return segment_of(std::move(parts));
  }

 private:
  /// Those that go to the direct sum become one part, which is the last.
  Segment segment_of(Parts parts) const {
    const auto direct = std::ranges::stable_partition(
        parts, [](const Part& it) { return it.method != Method::direct; });
    if (direct.size() < 2) return {run_, std::move(parts)};
    SourceIndices members;
    for (const Part& part : direct)
      std::ranges::copy(part.expansion.members, std::back_inserter(members));
    std::ranges::sort(members);
    parts.erase(direct.begin(), direct.end());
    parts.push_back(request_.direct_part(run_.count, std::move(members)));
    return {run_, std::move(parts)};
  }

  void keep_better(Segment& best, Segment other, double ratio = 1) const {
    if (request_.prefers({&other, 1}, {&best, 1}, ratio)) best = std::move(other);
  }

  /// Tries parting outliers from the rest, for as long as the job is worth more planning.
  Segment with_splits(const SourceIndices& members, std::size_t memory) {
    Segment best = unsplit(members, memory);
    const auto share =
        static_cast<double>(members.size()) / static_cast<double>(sources_.sources.size());
    const double a_try = 0.2 * share * expanding_seconds(sources_) +
                         (uses({&best, 1}, Method::grid) ? 2 * grid_search_seconds : 5e-4);
    const auto worth_a_try = [&] {
      return 10 * (planning_seconds_ + a_try) <
             std::min(request_.job_seconds(seconds_per_row({&best, 1})),
                      10 + 500 * expanding_seconds(sources_));
    };
    if (members.size() < 32 || !worth_a_try()) return best;

    const auto both = [&](const Split& split, auto plan_of) {
      Parts parts;
      for (const SourceIndices& some : split)
        append_parts(parts,
                     plan_of(some, PlanMemory{memory}.for_some(some.size(), members.size())).parts);
      return segment_of(std::move(parts));
    };
    std::optional<Split> chosen;
    for (Split& split : splits_of(members, best)) {
      if (!worth_a_try()) break;
      planning_seconds_ += a_try;
      Segment tried = both(split, std::bind_front(&RunPlanner::unsplit, this));
      if (!request_.prefers({&tried, 1}, {&best, 1}, chosen ? 1 : 0.9)) continue;
      best = std::move(tried);
      chosen = std::move(split);
    }
    if (!chosen || !worth_a_try()) return best;
    planning_seconds_ += a_try;
    return both(*chosen, std::bind_front(&RunPlanner::with_splits, this));
  }

  std::vector<Split> splits_of(const SourceIndices& members, const Segment& whole) const {
    const auto any = [&](auto test) { return std::ranges::any_of(whole.parts, test); };
    std::vector<Split> splits;
    const auto add = [&](std::vector<Split> more) {
      std::ranges::move(more, std::back_inserter(splits));
    };
    const bool gridded = may_have_a_grid(members.size(), seconds_per_row({&whole, 1}));
    // Otherwise it does not matter where a source is.
    if (!request_.rows.empty() && (gridded || sources_.earth.turning() || run_.unevenness > 0)) {
      add(splits_by_position(sources_, members));
    }
    if (any([](const Part& it) { return it.expansion.untapered_rank != 1; }))
      add(splits_by_nodes(expander_, members));
    if (gridded && can_spread_gaussians() &&
        sources_.batch_of(members.back()).shape != ShapeKind::point) {
      add(splits_by_size(sources_, members));
    }
    return splits;
  }

  /// The better of one grid for them all, and whatever suits each group.
  Segment unsplit(const SourceIndices& members, std::size_t memory) const {
    std::vector<SourceIndices> groups = expander_.groups_of(members);
    Parts plain;
    Parts separate;
    std::size_t left = memory;
    for (SourceIndices& group : groups) {
      plain.push_back(best_part(expander_.expand(std::move(group)), groups.size() == 1));
      Segment own = with_grids(plain.back(), left);
      left -= grid_bytes({&own, 1});
      append_parts(separate, std::move(own.parts));
    }
    Segment best = segment_of(std::move(separate));

    Segment longer_rows = segment_of(std::move(plain));
    const bool points = sources_.batch_of(members.back()).shape == ShapeKind::point;
    if (!may_have_a_grid(members.size(), seconds_per_row({&longer_rows, 1})) ||
        !(points ? groups.size() > 1 : can_spread_gaussians()) || !expander_.can_expand(members)) {
      return best;
    }
    auto one = grid_part(expander_.expand(members), points ? SkyKind::points : SkyKind::gaussians,
                         longer_rows, memory);
    if (one) keep_better(best, {run_, {*std::move(one)}});
    return best;
  }

  /// A grid of points serves Gaussians of one ellipse too, so those that have only a few may be
  /// better apart.
  Segment with_grids(const Part& plain, std::size_t memory) const {
    Segment best = {run_, {plain}};
    if (!may_have_a_grid(plain.sources, seconds_per_row({&best, 1}))) return best;
    std::vector<SourceIndices> alike = {plain.expansion.members};
    if (sources_.batch_of(alike.front().back()).shape != ShapeKind::point)
      alike = by_ellipse(sources_, plain.expansion.members, most_ellipses);
    Parts apart;
    for (SourceIndices& some : alike) {
      Expansion group = expander_.expand(std::move(some));
      Segment own = {run_, {alike.size() == 1 ? plain : best_part(group, false)}};
      if (may_have_a_grid(group.members.size(), seconds_per_row({&own, 1}))) {
        auto part = grid_part(std::move(group), SkyKind::points, own,
                              PlanMemory{memory}.for_each(alike.size()));
        if (part) own.parts = {*std::move(part)};
      }
      append_parts(apart, std::move(own.parts));
    }
    if (Segment gridded = segment_of(std::move(apart)); uses({&gridded, 1}, Method::grid))
      keep_better(best, std::move(gridded));
    return best;
  }

  double storing_seconds(Method method) const {
    return costs_.storing_seconds(sources_.planes, run_.count, method);
  }

  bool can_layer(int rank) const {
    // Below this, a channel's flux is so far under the rest of the run's that rounding would show.
    constexpr double finest = 2e-14;
    return rank > 0 && rank * sources_.planes.count <= most_layers &&
           budget_.error >= finest * budget_.spread;
  }

  /// The named method if it is able, or else the cheapest, with no grid.
  Part best_part(Expansion group, bool alone) const {
    Part direct = request_.direct_part(run_.count, group.members);
    const int layers = group.rank() * sources_.planes.count;
    const bool named = wanted_ == Method::factored || wanted_ == Method::delay;
    const std::size_t room =
        PlanMemory{room_for_tables_}.for_some(direct.sources, sources_.sources.size());
    const bool fits =
        run_.count >= costs_.figures.narrowest_run &&
        (!costs_.figures.holds_all_tables || costs_.table_bytes(direct.sources, layers) <= room);
    if (!can_layer(group.rank()) || !(named || fits)) return direct;

    // Groups that go to the direct sum are stored together.
    double least =
        named ? INFINITY : direct.seconds_per_row - (alone ? 0 : storing_seconds(Method::direct));
    std::optional<Part> best;
    const auto offer = [&](std::optional<Part> part) {
      if (!part) return;
      const RowLimits& limits = part->expansion.limits;
      if (!limits.admit_all() && !request_.rows.empty()) {
        part->share = static_cast<double>(std::ranges::count_if(
                          request_.rows, [&](const Baseline& row) { return limits.admit(row); })) /
                      static_cast<double>(request_.rows.size());
      }
      part->seconds_beyond_limits = direct.seconds_per_row;
      const bool takes_more = named && best && part->share > best->share;
      if (part->mean_seconds() >= least && !takes_more) return;
      least = part->mean_seconds();
      best = std::move(part);
    };
    // Without the typical rows, only runs that are nearly even come here.
    if (wanted_ != Method::delay) offer(factored_part(group));
    if (wanted_ != Method::factored && costs_.figures.has_fft) {
      offer(delay_part(group, false));
      const bool needs_comb = run_.unevenness > 0 && !(best && best->share == 1);
      if (needs_comb && !request_.rows.empty()) offer(delay_part(group, true));
    }
    if (!best) return direct;
    group.limits = best->expansion.limits;
    best->expansion = std::move(group);
    return *std::move(best);
  }

  /// Of its expansion, it has only the limits.
  Part layered_part(Method method, const Expansion& group) const {
    return {.method = method,
            .expansion = {.limits = group.limits},
            .in_float = costs_.layers_in_float(method, group, budget_, {}),
            .sources = group.members.size(),
            .seconds_per_row = storing_seconds(method)};
  }

  Part factored_part(const Expansion& group) const {
    Part part = layered_part(Method::factored, group);
    part.seconds_per_row += costs_.factored_seconds(sources_, group, part.in_float);
    return part;
  }

  std::optional<Part> delay_part(const Expansion& group, bool with_comb) const {
    const auto design = [&](bool in_float) {
      if (with_comb)
        return DelayDesign::with_comb(sources_, group, budget_, in_float, request_.rows,
                                      costs_.most_comb_cells(run_.count));
      auto [known, is_new] = even_designs_.try_emplace(in_float);
      if (is_new) known->second = DelayDesign::make(run_, budget_, in_float);
      return known->second;
    };
    Part part = layered_part(Method::delay, group);
    if (part.in_float) part.delay = design(true);
    part.in_float = part.delay && costs_.layers_in_float(Method::delay, group, budget_, part.delay);
    if (!part.in_float) part.delay = design(false);
    if (!part.delay) return {};
    part.seconds_per_row += costs_.delay_seconds(sources_, group, *part.delay, part.in_float);
    if (const auto& comb = part.delay->comb) {
      RowLimits& limits = part.expansion.limits;
      if (std::isinf(group.longest_path_for_widths)) limits.reach = comb->box.half_size;
      limits.longest_path =
          std::min(comb->longest_path(part.delay->cells), group.longest_path_for_widths);
    }
    return part;
  }

  bool may_have_a_grid(std::size_t sources, double seconds_per_row) const {
    if (request_.rows.empty() || !costs_.figures.has_fft) return false;
    return wanted_ == Method::grid ||
           (wanted_ == Method::automatic && sources >= 200 &&
            request_.job_seconds(seconds_per_row) > 10 * grid_search_seconds);
  }

  /// Smearing would average their envelopes too, which the equation takes at a sample's middle.
  bool can_spread_gaussians() const {
    return !sources_.earth.turning() && sources_.channels[run_.first].width == 0;
  }

  /// Empty if no grid is worth making.
  std::optional<Part> grid_part(Expansion group, SkyKind kind, const Segment& longer_rows,
                                std::size_t memory) const {
    if (!can_layer(group.untapered_rank)) return {};
    const auto channels = std::span(sources_.channels).subspan(run_.first, run_.count);
    const bool shaped = kind == SkyKind::gaussians;
    const SkyBox box =
        shaped ? box_with_shapes(sources_, group.members) : SkyBox::around(sources_, group.members);
    ErrorBudget budget = budget_;
    budget.nearby = std::max(group.sum * share_seen_near(request_.rows, box, channels),
                             budget.cancellable(group.sum));
    auto designer = GridDesigner::make(box, kind, sources_.earth, channels, budget);
    if (!designer) return {};
    designer->limit_paths(group.longest_path_for_one_width);

    const double storing = storing_seconds(Method::grid);
    const auto without_grid = [&](const Baseline& row) {
      return seconds_for({&longer_rows, 1}, row) - storing;
    };
    std::optional<GridPlan> grid =
        plan_grid({.costs = costs_,
                   .designer = *designer,
                   .work = {channels, group.untapered_rank * sources_.planes.count,
                            group.members.size(), grid_in_float(group, budget),
                            shaped ? summed_variance(sources_, group.members) : 0},
                   .rows = request_.options.expected_rows,
                   .memory = memory,
                   .other_seconds_for = without_grid,
                   .forced = wanted_ == Method::grid},
                  request_.rows);
    if (!grid) return {};
    group.limits = {};
    const std::size_t count = group.members.size();
    return Part{.method = Method::grid,
                .expansion = std::move(group),
                .in_float = grid->in_float,
                .sources = count,
                .seconds_per_row = grid->seconds_per_row + storing,
                .share = grid->share,
                .grid = std::move(grid),
                .for_longer_rows = longer_rows.parts};
  }

  const PlanRequest& request_;
  const Sources& sources_;
  const CostModel& costs_;
  Method wanted_;
  const ChannelRun& run_;
  const ErrorBudget& budget_;
  Expander expander_;
  std::size_t room_for_tables_;
  double planning_seconds_ = 0;  ///< An estimate of what the splits have taken.
  mutable std::map<bool, std::optional<DelayDesign>> even_designs_;  ///< By whether in float.
};

}  // namespace

Segment plan_run(const PlanRequest& request, const ChannelRun& run, RunMemory memory) {
  const double accuracy = request.options.accuracy;
  ErrorBudget budget(request.sources, run, accuracy);
  SourceIndices steep;
  if (request.options.method == Method::automatic)
    steep = steep_sources(request.sources, run, accuracy, budget);
  if (!steep.empty()) budget = {request.sources, run, accuracy, steep};
  return RunPlanner(request, run, budget, steep, memory.tables).plan(memory.grids);
}

}  // namespace skymodel
