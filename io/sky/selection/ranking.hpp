#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/sky/model_file.hpp"

namespace skymodel::io {

/// What is chosen or left out as a whole: a component, or all those on one pixel of an image.
struct Source {
  const Component* component = nullptr;  ///< The first.
  /// The size of Stokes I, whatever its sign: at the reference frequency, or its mean over steps,
  /// unless it is apparent.
  double brightness = 0;
  bool chosen = true;
};

struct ModelSources {
  /// `apparent` is empty, or has the flux that each component is to be judged by.
  explicit ModelSources(const ModelFile& model, std::span<const double> apparent = {});

  std::vector<Source> sources;
  std::vector<std::size_t> source_of;  ///< For each component.
};

/// The sources that are still chosen, brightest first. Equally bright ones are put in an order that
/// depends on what they are, and not on their places in the files.
std::vector<Source*> ranked(std::vector<ModelSources>& models);

/// The fewest from the top that have `fraction` of the summed brightness.
std::size_t count_for_fraction(const std::vector<Source*>& ranking, double fraction);

/// A flux or a sum counts as reaching a limit that it misses by rounding alone.
constexpr bool reaches(double flux, double limit) {
  return flux >= limit * (1 - 1e-14);
}

}  // namespace skymodel::io
