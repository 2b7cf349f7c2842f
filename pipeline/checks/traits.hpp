#pragma once

#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// How many of a model's components, and of its images' points, have each trait.
struct TraitCounts {
  std::size_t negative = 0;
  std::size_t with_spectra = 0;
  std::size_t polarised = 0;
  std::size_t with_rotation_measure = 0;
  std::size_t with_absolute_orientation = 0;
};

TraitCounts count_traits(const ModelFile& model);

}  // namespace skymodel::io
