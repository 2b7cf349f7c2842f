#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "skymodel/observation.hpp"

// The values of options. Each parser throws a usage Error that shows a right one.

namespace skymodel::cli {

double parse_real(std::string_view text);
int parse_count(std::string_view text, int least = 1);

/// Any text but none, which is what a script's unset variable gives.
std::string parse_name(std::string_view text);

/// "0,2,-1,5-8"
std::vector<int> parse_ids(std::string_view text);

/// "64M", "1.5G", "2GiB": powers of 1024.
std::size_t parse_bytes(std::string_view text);

/// "1.4e9", "1.4GHz", "150 MHz"
double parse_frequency(std::string_view text);

/// "2arcsec", "0.1mas". It needs a unit, since imagers differ on what a bare number means.
double parse_pixel_size(std::string_view text);

/// In metres, from "1mm", "100m" or "0.2km". Only 0 needs no unit.
double parse_length(std::string_view text);

/// In m/s, from "10", "10m/s" or "36km/h".
double parse_speed(std::string_view text);

/// In radians, from "45" or "45deg".
double parse_angle(std::string_view text);

/// "128x128x16" or "128,128,16"
std::array<int, 3> parse_sides(std::string_view text);

/// "202.78,30.51" in degrees, or "13:31:08.3,+30:30:33".
Direction parse_direction(std::string_view text);

/// A direction, and then perhaps ",B1950" or ",J2000".
Direction parse_framed_direction(std::string_view text);

/// "xx,yy"
std::vector<Correlation> parse_correlations(std::string_view text);

std::string parse_choice(std::string_view text, const std::vector<std::string>& choices);

/// "a|b|c"
std::string join_choices(const std::vector<std::string>& choices);

}  // namespace skymodel::cli
