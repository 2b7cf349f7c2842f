#pragma once

#include <functional>

#include "io/sky/model_file.hpp"

// The parts of a model that --direction names: lists of patches, or cones.

namespace skymodel::io {

/// A part of the model that has gains of its own.
struct GainDirection {
  /// As in an H5parm: its patches, "[A,B]", if it is made of whole ones. Else "[cone1]" or
  /// "[rest]".
  std::string name = {};
  /// The rest names no patches, and so takes all that the others leave.
  Facet facet = {};
  std::size_t components = 0;
  double flux = 0;  ///< Stokes I, each component's at its reference frequency.
  /// The patch that its brightest component had in the model's file.
  std::string main_patch = {};
};

/// One direction for each of `wanted`, or for each patch if none is, and last the rest. Any may be
/// empty. What lies in a cone is moved to a patch of its own, for which pixels become components.
///
/// `centre` is where offsets are measured from, and is empty if that is not one fixed direction.
std::vector<GainDirection> find_directions(SkyModel& sky, const std::vector<std::string>& wanted,
                                           const std::optional<Direction>& centre);

/// Takes a position and a patch, which is empty for a pixel.
using PartTest = std::function<bool(const Position&, const std::string&)>;

/// Removes the components and pixels that fail, and counts them as left out.
void keep_parts(std::vector<ModelFile>& models, const PartTest& is_wanted);

/// Removes the components that are in none of the `wanted` directions, and counts them as left out.
/// Throws if a patch or a cone has none.
void leave_out_rest(std::vector<ModelFile>& models, const std::vector<std::string>& wanted,
                    const std::optional<Direction>& centre);

}  // namespace skymodel::io
