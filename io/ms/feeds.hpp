#pragma once

#include "io/ms/table.hpp"
#include "io/visibility_file.hpp"

namespace skymodel::io::ms {

/// Says what the bands' products hold, and what is doubtful about that. It is WSClean's convention,
/// unless pyuvdata wrote the set, which a keyword or `pyuvdata_in_history` shows.
void interpret_products(const Table& set, bool pyuvdata_in_history, Description& description);

}  // namespace skymodel::io::ms
