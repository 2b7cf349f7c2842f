#pragma once

#include "engine/planner/plan_request.hpp"

namespace skymodel {

/// What the parts of one run may hold, in bytes.
struct RunMemory {
  std::size_t grids;
  std::size_t tables;
};

/// The cheapest parts for one run of channels. There are none if no source is in its band.
Segment plan_run(const PlanRequest& request, const ChannelRun& run, RunMemory memory);

}  // namespace skymodel
