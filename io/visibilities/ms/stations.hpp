#pragma once

#include "io/visibilities/ms/header.hpp"
#include "io/visibilities/station_tables.hpp"

namespace skymodel::io::ms {

/// The description must have its antennas. Throws if the set lacks the tables of that kind of
/// station.
StationTables read_stations(const Table& set, const Description& description, StationKind kind);

/// Throws unless another part of the set would get the same beams.
void require_same_stations(const Table& part, const Table& set, const Description& description,
                           StationKind kind, const StationTables& tables);

}  // namespace skymodel::io::ms
