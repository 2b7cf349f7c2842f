#pragma once

#include <filesystem>

#include "io/regions/area.hpp"

namespace skymodel::io {

/// Reads the circles, boxes, ellipses and polygons of a DS9 region file.
Region read_region_file(const std::filesystem::path& path);

}  // namespace skymodel::io
