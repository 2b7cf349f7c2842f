#pragma once

#include <map>
#include <string>

#include <hdf5.h>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

struct Feeds {
  /// Of X or R, and of Y or L.
  using Pair = FeedAngles::value_type;

  /// NaN for an antenna that is not listed.
  Pair angles_of(std::int64_t antenna) const;

  FeedLayout layout = FeedLayout::plain;
  bool x_points_east = false;
  std::string oddity = {};   ///< See Description::odd_feeds.
  Pair shared = {NAN, NAN};  ///< If the antennas are all alike.
  std::map<std::int64_t, Pair> by_antenna = {};
};

/// From `feed_angle`, or else `x_orientation`. With neither, X points north.
Feeds read_feeds(hid_t file, const std::vector<SpectralSetup>& setups);

}  // namespace skymodel::io::uvh5
