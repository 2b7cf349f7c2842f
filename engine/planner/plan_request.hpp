#pragma once

#include "engine/costs/cost_model.hpp"

namespace skymodel {

/// What a whole plan is for.
struct PlanRequest {
  PlanRequest(const Sources& of, const Options& chosen, const CostModel& device);

  /// With no members, it has every source. Otherwise they must ascend.
  Part direct_part(std::size_t channels, SourceIndices members = {}) const;

  double job_seconds(double seconds_per_row) const {
    return static_cast<double>(options.expected_rows) * seconds_per_row;
  }

  /// Whether some parts beat others, by that ratio of cost. A named method comes first.
  bool prefers(std::span<const Segment> these, std::span<const Segment> those,
               double ratio = 1) const;

  const Sources& sources;
  const Options& options;
  const CostModel& costs;
  std::vector<Baseline> rows;  ///< The typical ones, if they are known.
  bool direct_in_float;
};

}  // namespace skymodel
