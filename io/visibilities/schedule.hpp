#pragma once

#include <vector>

#include "io/visibilities/array.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::io {

/// How a phase centre looks from the site at one time.
struct Integration {
  double julian_date = 0;  ///< UTC
  double apparent_ra = 0;
  double apparent_dec = 0;
  /// The position angle of the catalogue frame's north, in the apparent frame.
  double frame_angle = 0;
  /// The u, v and w axes, in the site's east, north and up.
  std::array<Vector3, 3> axes = {};
};

/// An observation that is yet to be written: every pair of antennas at every time.
struct Schedule {
  std::size_t baselines() const { return pairs.size(); }
  std::size_t rows() const { return pairs.size() * integrations.size(); }

  /// The second antenna less the first, in metres.
  Vector3 uvw(std::size_t row) const {
    const auto [first, second] = pairs[row % pairs.size()];
    Vector3 result = {};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::size_t k = 0; k < 3; ++k) {
        result[axis] += integrations[row / pairs.size()].axes[axis][k] *
                        (array.antennas[second].position[k] - array.antennas[first].position[k]);
      }
    }
    return result;
  }

  Array array = {};
  /// Its correlations are as the file will name them.
  Observation observation = {};
  double channel_width = 0;
  double interval = 0;  ///< In seconds.
  std::vector<std::pair<int, int>> pairs = {};
  std::vector<Integration> integrations = {};
  /// Otherwise the mounts are equatorial, so that no program turns the feeds.
  bool alt_az = false;
};

}  // namespace skymodel::io
