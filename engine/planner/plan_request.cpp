#include "engine/planner/plan_request.hpp"

#include <algorithm>

#include "engine/planner/grid_planner.hpp"
#include "engine/planner/planner.hpp"

namespace skymodel {

PlanRequest::PlanRequest(const Sources& of, const Options& chosen, const CostModel& device)
    : sources(of),
      options(chosen),
      costs(device),
      rows(typical_rows(chosen)),
      direct_in_float(device.direct_in_float(of, chosen.accuracy)) {}

Part PlanRequest::direct_part(std::size_t channels, SourceIndices members) const {
  Part part = {.in_float = direct_in_float,
               .seconds_per_row = costs.storing_seconds(sources.planes, channels, Method::direct)};
  // The sources are sorted by shape.
  for (auto batch = sources.batches.begin(); batch != sources.batches.end();) {
    const auto next =
        std::ranges::upper_bound(batch, sources.batches.end(), batch->shape, {}, &Batch::shape);
    const std::size_t end = next == sources.batches.end() ? sources.sources.size() : next->first;
    const std::size_t count = members.empty() ? end - batch->first
                                              : std::ranges::lower_bound(members, end) -
                                                    std::ranges::lower_bound(members, batch->first);
    part.sources += count;
    part.seconds_per_row +=
        costs.direct_seconds(sources, count, batch->shape, channels, direct_in_float);
    batch = next;
  }
  part.expansion.members = std::move(members);
  return part;
}

bool PlanRequest::prefers(std::span<const Segment> these, std::span<const Segment> those,
                          double ratio) const {
  const double own = terms_by_method(these)[options.method];
  const double other = terms_by_method(those)[options.method];
  if (std::abs(own - other) > 0.01 * std::max(own, other)) return own > other;
  return seconds_per_row(these) < ratio * seconds_per_row(those);
}

}  // namespace skymodel
