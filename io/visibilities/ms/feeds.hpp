#pragma once

#include "io/visibilities/ms/table.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

/// Says what the setups' correlations hold, and what is doubtful about that. It is WSClean's
/// convention, unless pyuvdata wrote the set, which a keyword or `pyuvdata_in_history` shows.
void interpret_correlations(const Table& set, bool pyuvdata_in_history, Description& description);

}  // namespace skymodel::io::ms
