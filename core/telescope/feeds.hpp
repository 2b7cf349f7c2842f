#pragma once

#include <array>
#include <vector>

#include "core/base/complex.hpp"
#include "skymodel/observation.hpp"

namespace skymodel {

/// A feed's response to the two parts of the field: one row of its antenna's Jones matrix.
struct FeedResponse {
  Complex<double> north;
  Complex<double> east;
};

/// R, L, X and Y.
using FeedResponses = std::array<FeedResponse, 4>;

/// One for each antenna, or none if every feed is at its nominal angle.
std::vector<FeedResponses> turned_feeds(const std::vector<Antenna>& antennas);

}  // namespace skymodel
