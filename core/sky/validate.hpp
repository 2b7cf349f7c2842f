#pragma once

#include "core/base/fail.hpp"
#include "core/methods/engine.hpp"
#include "skymodel/observation.hpp"
#include "skymodel/sky_model.hpp"

// Each throws an Error that gives the bad value. The caller adds the file and the line.

namespace skymodel {

void validate(const Direction& direction);
void validate(const Component& component);
/// All of an image but its pixels' values.
void validate_layout(const Image& image);
void validate(const Observation& observation);
void validate(Smearing smearing, const Observation& observation);

/// Checks every component and image, and that each can be predicted for a valid observation.
void validate(const SkyModel& model, const Observation& observation);

void validate_shapes(const VisibilityBlock& block, std::size_t channels, std::size_t correlations);

/// For a block that has samples.
void validate_memory(const VisibilityBlock& block);

/// Threads would race for a number that stood for several, as in a broadcast array.
template <typename T, std::size_t Rank>
void validate_as_writable(const View<T, Rank>& array, std::string_view name) {
  for (std::size_t axis = 0; axis < Rank; ++axis) {
    const auto stride = static_cast<std::size_t>(std::abs(array.strides[axis]));
    if (array.shape[axis] == 1 || stride >= sizeof(T)) continue;
    fail(ErrorKind::usage,
         "the stride of the {} on axis {} is {} bytes, so values of {} bytes overlap; strides are "
         "counted in bytes",
         name, axis, array.strides[axis], sizeof(T));
  }
}

/// For a row that is not wholly flagged.
void validate_row(const Baseline& baseline, std::size_t row);

/// Marks the pixels that have flux beyond the horizon, or a term that is not within the limit of
/// flux for some t up to `largest_t`. Empty if there are none. The image's sizes must agree.
std::vector<bool> faulty_pixels(const Image& image, double largest_t = 1);

}  // namespace skymodel
