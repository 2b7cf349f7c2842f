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

/// Dense, if the strides are all zero.
template <typename T, std::size_t Rank>
View<T, Rank> view_from(T* first, const std::array<std::size_t, Rank>& shape,
                        const std::array<std::ptrdiff_t, Rank>& strides) {
  if (strides == std::array<std::ptrdiff_t, Rank>{}) return {first, shape};
  return {first, shape, strides};
}

/// Whether a type is SKYMODEL_DOUBLE, and not SKYMODEL_FLOAT.
bool is_double(int type, std::string_view name);

}  // namespace skymodel::c
