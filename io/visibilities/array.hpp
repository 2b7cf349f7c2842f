#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace skymodel::io {

using Vector3 = std::array<double, 3>;

struct Antenna {
  std::string name = {};
  Vector3 position = {};  ///< Metres east, north and up from the site.
};

struct Array {
  std::string name = {};
  double latitude = 0;   ///< Geodetic (WGS84), in radians.
  double longitude = 0;  ///< East, in radians.
  double altitude = 0;   ///< In metres.
  std::vector<Antenna> antennas = {};
};

inline constexpr std::size_t most_antennas = 2048;

/// A line "site LATITUDE LONGITUDE ALTITUDE", in degrees and metres, then a line
/// "NAME EAST NORTH UP" for each antenna.
Array read_array(const std::filesystem::path& path);

}  // namespace skymodel::io
