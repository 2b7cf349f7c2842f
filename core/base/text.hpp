#pragma once

#include <string>
#include <string_view>

#include "skymodel/sky_model.hpp"

namespace skymodel {

/// A user's text in double quotes, with control characters and invalid UTF-8 escaped, so that it
/// stays text on a terminal or in a history. Very long text is cut short.
std::string quote(std::string_view text);

std::string lower_case(std::string_view text);

struct SexagesimalParts {
  long long whole;
  long long minutes;
  std::string seconds;  ///< "07.25"
};

/// Of an angle's size. Its seconds have so many decimals, less up to `spare` zeros at their end.
SexagesimalParts sexagesimal_parts(double angle, double unit, int decimals, int spare);

/// "04h18m21.277s +38d01m35.80s J2000"
std::string to_string(const Direction& direction);

std::string_view to_string(Frame frame);

}  // namespace skymodel
