#pragma once

#include <optional>
#include <string_view>

namespace skymodel::io {

/// An angle in radians, in casacore's notations. Colons and "h" mean hours; two dots and "d" mean
/// degrees; a unit may follow a number; and a bare number is radians. A leading minus covers all
/// the parts.
std::optional<double> to_list_angle(std::string_view text);

}  // namespace skymodel::io
