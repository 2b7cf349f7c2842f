#pragma once

#include "io/visibilities/uvh5/header.hpp"

namespace skymodel::io::uvh5 {

/// Fills in the antennas and their index. The header must have its site.
void read_antennas(hid_t file, const Feeds& feeds, Header& header);

}  // namespace skymodel::io::uvh5
