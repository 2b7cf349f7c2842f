#pragma once

#include "core/methods/jones/jones_sum.hpp"
#include "cpu/isa.hpp"
#include "engine/plan_model.hpp"

namespace skymodel {

/// For an observation whose Jones terms have no facets. Sparse images must be components already.
PlannedModel plan_with_jones(const SkyModel& model, const Observation& observation,
                             const Options& options);

/// The same from tables alone, whatever the terms are, on a given device.
PlannedModel plan_from_tables(const SkyModel& model, const Observation& observation,
                              const Options& options, std::shared_ptr<const JonesSum> device,
                              const cpu::Cores& cores);

}  // namespace skymodel
