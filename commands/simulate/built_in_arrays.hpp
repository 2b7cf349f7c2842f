#pragma once

#include <optional>
#include <string_view>

#include "io/visibilities/array.hpp"

namespace skymodel::io {

/// Made-up layouts in the manner of real telescopes.
///   y27         27 antennas on three arms, 11 km across
///   dishes64    a core of 44 and 20 outliers, 7.7 km across
///   stations62  a core of 48 and 14 outliers, 80 km across
std::optional<Array> built_in_array(std::string_view name);

}  // namespace skymodel::io
