#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "skymodel/sky_model.hpp"

namespace skymodel::io {

struct Patch {
  std::string name = {};
  std::size_t components = 0;
  double flux = 0;  ///< Stokes I, each component's at its reference frequency.
  /// The mean direction, weighted by the size of I, in the frame of the first component.
  Direction centre = {};
};

/// In order of name. Each component in a patch must have an origin, as a list's do.
std::vector<Patch> patches_of(const SkyModel& sky);

}  // namespace skymodel::io
