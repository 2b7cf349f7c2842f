#pragma once

#include "io/visibilities/schedule.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

/// Starts a new Measurement Set. The sink takes whole rows, as a reader of that set would give
/// them.
std::unique_ptr<BlockSink> create(const Schedule& schedule, const std::vector<std::string>& history,
                                  const Destination& destination);

}  // namespace skymodel::io::ms
