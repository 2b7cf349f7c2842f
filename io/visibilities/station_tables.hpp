#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "core/telescope/stations/station_beam.hpp"

namespace skymodel::io {

enum class StationKind { lofar, oskar, mwa };

/// Where a field's delays point.
struct StationPointing {
  std::optional<Direction> array = {};
  std::optional<Direction> tile = {};
  std::string fault = {};  ///< Why one of those is empty.
};

/// What a file says of an aperture array.
struct StationTables {
  std::vector<Station> stations = {};  ///< One for each antenna, but none for the MWA.
  std::array<int, 16> mwa_delays = {};
  bool low_band = false;  ///< Of LOFAR.
  /// By Field::id. Empty for the MWA, whose delays are fixed.
  std::map<int, StationPointing> pointings = {};
  std::optional<BeamCorrection> correction = {};  ///< Of the column that is read.
  Warnings warnings = {};
};

}  // namespace skymodel::io
