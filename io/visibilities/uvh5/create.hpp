#pragma once

#include "io/visibilities/schedule.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

/// Starts a new UVH5 1.2 file of complex64, with nothing flagged and every weight 1.
std::unique_ptr<BlockSink> create(const Schedule& schedule, const std::vector<std::string>& history,
                                  const Destination& destination);

}  // namespace skymodel::io::uvh5
