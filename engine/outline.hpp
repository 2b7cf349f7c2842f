#pragma once

#include <string>
#include <vector>

#include "engine/layout.hpp"

namespace skymodel {

/// A line for each part of the first few segments.
std::vector<std::string> outline_of(const Layout& layout);

/// `sky` says what is on the grid.
std::string outline_of(const GridChoice& grid, const std::string& sky);

}  // namespace skymodel
