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

/// Checks every component and image, and that each can be predicted for a valid observation.
void validate(const SkyModel& model, const Observation& observation);

void validate_shapes(const VisibilityBlock& block, std::size_t channels, std::size_t correlations);

/// For a row that is not wholly flagged.
void validate_row(const Baseline& baseline, std::size_t row);

/// Marks the pixels that have flux beyond the horizon, or a term that is not within the limit of
/// flux for some t up to `largest_t`. Empty if there are none. The image's sizes must agree.
std::vector<bool> faulty_pixels(const Image& image, double largest_t = 1);

}  // namespace skymodel
