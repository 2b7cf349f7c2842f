#pragma once

#include <string>

#include <hdf5.h>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::uvh5 {

struct Feeds {
  FeedLayout layout = FeedLayout::plain;
  bool x_points_east = false;
  std::string oddity = {};  ///< See Description::odd_feeds.
  /// Unless the layout is plain: the angles of all antennas, or else of each in antenna_numbers.
  std::optional<Antenna::FeedAngles> shared = {};
  std::vector<Antenna::FeedAngles> by_antenna = {};
};

/// From `feed_angle`, or else `x_orientation`. With neither, X points north.
Feeds read_feeds(hid_t file, const std::vector<SpectralSetup>& setups);

}  // namespace skymodel::io::uvh5
