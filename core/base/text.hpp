#pragma once

#include <string>
#include <string_view>

#include "skymodel/sky_model.hpp"

namespace skymodel {

/// A user's text in double quotes, with control characters and invalid UTF-8 escaped, so that it
/// stays text on a terminal or in a history. Very long text is cut short.
std::string quote(std::string_view text);

std::string lower_case(std::string_view text);

/// "04h18m21.277s +38d01m35.80s J2000"
std::string to_string(const Direction& direction);

std::string_view to_string(Frame frame);

}  // namespace skymodel
