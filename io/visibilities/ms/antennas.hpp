#pragma once

#include "io/visibilities/ms/table.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::io::ms {

/// One for each row of the ANTENNA table. If `with_feed_angles`, each has those of its first row in
/// the FEED table.
std::vector<Antenna> read_antennas(const Table& set, bool with_feed_angles);

}  // namespace skymodel::io::ms
