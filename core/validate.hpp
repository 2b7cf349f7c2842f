#pragma once

#include "core/engine.hpp"
#include "skymodel/observation.hpp"
#include "skymodel/sky_model.hpp"

// Each throws an Error that gives the bad value. The caller adds the file and the line.

namespace skymodel {

void validate(const Direction& direction);
void validate(const Component& component);
void validate(const Observation& observation);
void validate(Smearing smearing, const Observation& observation);

/// Checks every component, and that each can be predicted for a valid observation.
void validate(const SkyModel& model, const Observation& observation);

}  // namespace skymodel
