#pragma once

#include "bindings/c/boundary.hpp"

// The C structs that describe data and options, in the library's own types.

namespace skymodel::c {

Observation observation_from(const skymodel_observation* pointer);

/// The defaults, for a null pointer.
Options options_from(const skymodel_options* pointer);

/// An image without its pixels.
Image geometry_from(const skymodel_image& given);

/// What a block leaves to its observation.
struct Axes {
  explicit Axes(const Observation& observation)
      : channels(observation.frequencies.size()), correlations(observation.correlations.size()) {}

  std::size_t channels;
  std::size_t correlations;
};

VisibilityBlock block_from(const skymodel_block* pointer, const Axes& axes);

}  // namespace skymodel::c
