#pragma once

#include "io/visibilities/ms/table.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

/// How the set differs from WSClean's convention, as only those that pyuvdata wrote do.
struct Departures {
  bool x_points_east = false;
  bool unconjugated = false;  ///< As in UVH5, so that the cross-hands and antennas change places.
};

/// Says what the setups' correlations hold, and what is doubtful about that. A keyword or
/// `pyuvdata_in_history` shows that pyuvdata wrote the set.
Departures interpret_correlations(const Table& set, bool pyuvdata_in_history,
                                  Description& description);

}  // namespace skymodel::io::ms
