#pragma once

#include <string>
#include <string_view>

namespace skymodel::commands {

/// Text that stays text in HTML or SVG, between tags or in quotes.
std::string escaped(std::string_view text);

/// For an image that is embedded in a page.
std::string png_url(std::string_view png);

}  // namespace skymodel::commands
