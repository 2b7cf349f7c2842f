#pragma once

#include <map>

#include "engine/costs/cost_model.hpp"
#include "engine/options.hpp"

namespace skymodel {

/// The cheapest way to predict some channels on a device, or that which gives a named method all it
/// can take.
Plan make_plan(const Sources& sources, IndexRange channels, const Options& options,
               const CostModel& costs);

/// For all the channels.
inline Plan make_plan(const Sources& sources, const Options& options, const CostModel& costs) {
  return make_plan(sources, {0, sources.channels.size()}, options, costs);
}

/// Over the typical rows.
double seconds_per_row(std::span<const Segment> plan);
/// For one row. A grid's part counts at its mean.
double seconds_for(std::span<const Segment> plan, const Baseline& row);

/// Of a mean row.
std::map<Method, double> terms_by_method(std::span<const Segment> plan);
/// The one that takes the most terms.
Method main_method(const Plan& plan);

bool uses(std::span<const Segment> plan, Method method);

std::size_t grid_bytes(std::span<const Segment> plan);

/// A line for each part of the first few segments.
std::vector<std::string> explain(const Plan& plan);
/// `sky` says what is on the grid.
std::string explain(const GridPlan& grid, const std::string& sky);

}  // namespace skymodel
