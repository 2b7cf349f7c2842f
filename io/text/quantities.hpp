#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "skymodel/sky_model.hpp"

// Quantities as people type them. Each function gives nothing for text that is not one.

namespace skymodel::io {

struct Suffix {
  std::string_view text;
  double scale;
};

/// A number, times the scale of the one of `suffixes` that follows it.
std::optional<double> to_scaled(std::string_view text, std::initializer_list<Suffix> suffixes);

/// In radians, from "0.5", "0.5deg", "30arcmin", "30'" or "2mas". A bare number is degrees.
std::optional<double> to_angular_size(std::string_view text);

/// As to_angular_size(), or sexagesimal. The first part of 12:30:45.6 counts `leading_unit`.
std::optional<double> to_coordinate(std::string_view text, double leading_unit);

/// "202.78" and "30.51", or "13:31:08.3" and "+30:30:33".
std::optional<Direction> to_direction(std::string_view ra, std::string_view dec);

/// "J2000" or "B1950", in any letter case.
std::optional<Frame> to_frame(std::string_view text);

}  // namespace skymodel::io
