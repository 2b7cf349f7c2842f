#pragma once

#include "engine/plan_model.hpp"

namespace skymodel {

bool has_facets(const Observation& observation);

/// Splits the model among the facets, and plans each part with the terms that have none.
PlannedModel plan_facets(const SkyModel& model, const Observation& observation,
                         const Options& options);

}  // namespace skymodel
