#pragma once

#include "io/gains/gains.hpp"
#include "io/sky/model_file.hpp"

namespace skymodel::io {

class Selection;

/// Throws if the tables lack an antenna, a time or a frequency that the selected rows have.
void require_gains_cover(const GainChain& chain, const Selection& selection);

/// The facets that have a part of the model, by --gain-directions. Components may be moved to other
/// patches.
std::vector<GainFacet> match_directions(const GainChain& chain, SkyModel& sky,
                                        std::string_view rule, const Selection& selection);

/// If the model goes to the nearest directions, and each --direction is the name of one, leaves out
/// what is nearer to the others. False if the options mean patches or cones instead.
bool choose_nearest_directions(std::vector<ModelFile>& models, const FileOptions& options,
                               const Selection& selection);

}  // namespace skymodel::io
