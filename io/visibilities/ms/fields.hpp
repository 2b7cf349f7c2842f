#pragma once

#include "io/visibilities/ms/table.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

/// One row of the FIELD table, without the counts.
Field read_field(const Table& fields, std::size_t row);

}  // namespace skymodel::io::ms
