// Cuts the channels into runs. engine/planner/run_planner.cpp plans each.

#include "engine/planner/planner.hpp"

#include <algorithm>

#include "core/base/memory_budget.hpp"
#include "engine/planner/run_planner.hpp"

namespace skymodel {
namespace {

class Planner {
 public:
  explicit Planner(const PlanRequest& request)
      : request_(request),
        sources_(request.sources),
        figures_(request.costs.figures),
        room_for_tables_(request.options.memory) {}

  Plan plan(IndexRange channels) {
    const Options& options = request_.options;
    if (options.method == Method::direct || sources_.sources.empty() ||
        too_small_for(figures_.startup_seconds, channels)) {
      return {all_direct(channels)};
    }
    // What uneven channels cost depends on the rows.
    const bool any_spacing = !request_.rows.empty() && options.method != Method::factored;
    const auto runs =
        any_spacing ? uneven_runs(sources_, channels) : channel_runs(sources_, channels);
    Plan plan;
    for (const ChannelRun& run : runs) {
      const std::size_t memory = PlanMemory{options.memory}.for_some(run.count, channels.count);
      const Plan own = any_spacing ? whole_or_even(run, memory) : whole_or_halved(run, memory);
      visit_parts(own, [&](const Part& part) {
        const int layers = part.expansion.rank() * sources_.planes.count;
        if (part.method == Method::direct || part.grid) return;
        room_for_tables_ -=
            std::min(room_for_tables_, request_.costs.table_bytes(part.sources, layers));
      });
      append(plan, own);
    }
    return plan;
  }

 private:
  Segment all_direct(IndexRange channels) const {
    return {channels, {request_.direct_part(channels.count)}};
  }

  void append(Plan& plan, const Plan& more) const {
    for (const Segment& segment : more) {
      if (!plan.empty() && plan.back().all_direct() && segment.all_direct()) {
        const IndexRange before = plan.back().channels;
        plan.back() = all_direct({before.first, before.count + segment.channels.count});
      } else {
        plan.push_back(segment);
      }
    }
  }

  /// Whether the direct sum of some channels would be over before `seconds` of planning paid off.
  bool too_small_for(double seconds, IndexRange channels) const {
    return request_.options.method == Method::automatic &&
           request_.job_seconds(request_.direct_part(channels.count).seconds_per_row) < 2 * seconds;
  }

  /// The better of a run of any spacing, and the even runs in it.
  Plan whole_or_even(const ChannelRun& run, std::size_t memory) const {
    const std::vector<ChannelRun> even = channel_runs(sources_, run);
    Plan whole = whole_or_halved(run, memory);
    const Method method = request_.options.method;
    // A grid for every few channels could only be smaller, and would take long to plan.
    const bool one_grid =
        method == Method::grid && run.count < 4 * even.size() && uses(whole, method);
    if (even.size() == 1 || one_grid) return whole;
    const auto plan_of = [&](const ChannelRun& each) {
      return whole_or_halved(each, PlanMemory{memory}.for_some(each.count, run.count));
    };
    // The longest costs least for each channel, so it can show that the others need no planning.
    const ChannelRun longest = std::ranges::max(even, {}, &ChannelRun::count);
    const double share = static_cast<double>(longest.count) / static_cast<double>(run.count);
    if (method == Method::automatic &&
        share * seconds_per_row(whole) <= seconds_per_row(plan_of(longest)))
      return whole;
    Plan apart;
    for (const ChannelRun& each : even) append(apart, plan_of(each));
    return request_.prefers(apart, whole) ? apart : whole;
  }

  /// Spectra that are too rough for a run, as large rotation measures are, may be smooth on its
  /// halves. `pieces` is how many runs of this size there are by now.
  Plan whole_or_halved(const ChannelRun& run, std::size_t memory, int pieces = 1) const {
    const double planning = figures_.segment_seconds + expanding_seconds(sources_);
    const bool automatic = request_.options.method == Method::automatic;
    const bool few_channels = automatic && request_.rows.empty() &&
                              run.count < std::max<std::size_t>(figures_.narrowest_run, 4);
    if (few_channels || too_small_for(planning, run)) return {all_direct(run)};
    Plan whole = {plan_run(request_, run, {memory, room_for_tables_ / pieces})};
    if (whole.front().parts.empty() || whole.front().all_direct()) whole = {all_direct(run)};

    const Part& last = whole.front().parts.back();
    const bool mostly_direct = last.method == Method::direct && last.sources >= 100 &&
                               2 * last.seconds_per_row > seconds_per_row(whole);
    if (!automatic || !mostly_direct || run.count < 64 ||
        request_.job_seconds(last.seconds_per_row) < 50 * planning)
      return whole;
    Plan halves;
    for (const IndexRange half :
         {IndexRange{run.first, run.count / 2},
          IndexRange{run.first + run.count / 2, run.count - run.count / 2}}) {
      append(halves,
             whole_or_halved(run_of(sources_, half), PlanMemory{memory}.for_each(2), 2 * pieces));
    }
    return request_.prefers(halves, whole, 0.9) ? halves : whole;
  }

  const PlanRequest& request_;
  const Sources& sources_;
  const CostModel::Figures& figures_;
  std::size_t room_for_tables_;
};

void count_terms(const std::vector<Part>& parts, double channels, std::map<Method, double>& terms) {
  for (const Part& part : parts) {
    const double all = static_cast<double>(part.sources) * channels;
    terms[part.method] += part.share * all;
    if (!part.grid) terms[Method::direct] += (1 - part.share) * all;
    count_terms(part.for_longer_rows, (1 - part.share) * channels, terms);
  }
}

double summed(std::span<const Segment> plan, const auto& of_part) {
  double sum = 0;
  for (const Segment& segment : plan) {
    for (const Part& part : segment.parts) sum += of_part(part);
  }
  return sum;
}

}  // namespace

Plan make_plan(const Sources& sources, IndexRange channels, const Options& options,
               const CostModel& costs) {
  return Planner(PlanRequest(sources, options, costs)).plan(channels);
}

double seconds_per_row(std::span<const Segment> plan) {
  return summed(plan, [](const Part& part) { return part.mean_seconds(); });
}

double seconds_for(std::span<const Segment> plan, const Baseline& row) {
  return summed(plan, [&](const Part& part) { return part.seconds_for(row); });
}

std::map<Method, double> terms_by_method(std::span<const Segment> plan) {
  std::map<Method, double> terms;
  for (const Segment& segment : plan)
    count_terms(segment.parts, static_cast<double>(segment.channels.count), terms);
  return terms;
}

Method main_method(const Plan& plan) {
  const std::map<Method, double> terms = terms_by_method(plan);
  return std::ranges::max_element(terms, {}, [](const auto& each) { return each.second; })->first;
}

bool uses(std::span<const Segment> plan, Method method) {
  bool found = false;
  visit_parts(plan, [&](const Part& part) { found |= part.method == method; });
  return found;
}

std::size_t grid_bytes(std::span<const Segment> plan) {
  std::size_t bytes = 0;
  visit_parts(plan, [&](const Part& part) { bytes += part.grid ? part.grid->bytes : 0; });
  return bytes;
}

}  // namespace skymodel
