#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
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
  /// Each different list, written as in a metafits file, and not checked.
  std::set<std::string> mwa_delays = {};
  bool low_band = false;  ///< Of LOFAR.
  /// By Field::id. Empty for the MWA, whose delays are fixed.
  std::map<int, StationPointing> pointings = {};
  std::optional<BeamCorrection> correction = {};  ///< Of the column that is read.
  Warnings warnings = {};
};

/// pyuvdata copies DELAYS from the MWA's metafits file to UVH5 and UVFITS. Null without it.
inline std::shared_ptr<const StationTables> from_delays_keyword(StationKind kind,
                                                                const std::string& delays) {
  if (kind != StationKind::mwa || delays.empty()) return {};
  return std::make_shared<StationTables>(StationTables{.mwa_delays = {delays}});
}

}  // namespace skymodel::io
