#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "core/telescope/astrometry.hpp"

namespace skymodel::io {

struct LocalAntenna {
  std::string name = {};
  Vector3 position = {};  ///< Metres east, north and up from the site.
};

struct Array {
  std::string name = {};
  GeodeticPosition site = {};
  std::vector<LocalAntenna> antennas = {};
  Warnings warnings = {};  ///< About its file.
};

inline constexpr std::size_t most_antennas = 2048;

/// A line "site LATITUDE LONGITUDE ALTITUDE", in degrees and metres, then a line
/// "NAME EAST NORTH UP" for each antenna.
Array read_array(const std::filesystem::path& path);

}  // namespace skymodel::io
