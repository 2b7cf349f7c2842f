#pragma once

#include <memory>
#include <string_view>

#include "io/beams/beam.hpp"

// The beams of LOFAR, of OSKAR's stations and of the MWA, from a file's own tables.

namespace skymodel::io {

/// Null if `text` names none. Throws if a table or a file of coefficients is missing.
std::unique_ptr<const Beam> open_station_beam(std::string_view text, const FileOptions& options,
                                              const BlockSource& source);

}  // namespace skymodel::io
