#pragma once

#include <string>

#include <hdf5.h>

namespace skymodel::io::uvh5 {

struct Feeds {
  bool x_points_east = false;
  std::string oddity = {};  ///< See Description::odd_feeds.
};

/// From `feed_angle`, or else `x_orientation`. With neither, X points north.
Feeds read_feeds(hid_t file);

}  // namespace skymodel::io::uvh5
