#pragma once

#include <filesystem>

#include "core/base/warning.hpp"
#include "io/regions/area.hpp"

namespace skymodel::io {

/// Reads the circles, boxes, ellipses and polygons of a DS9 region file. One that has none is
/// refused, or with `allow_empty` holds nothing.
Region read_region_file(const std::filesystem::path& path, bool allow_empty, Warnings& warnings);

}  // namespace skymodel::io
