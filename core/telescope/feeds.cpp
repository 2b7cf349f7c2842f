#include "core/telescope/feeds.hpp"

#include <algorithm>
#include <cmath>

namespace skymodel {
namespace {

FeedResponse linear_feed(double angle) {
  return {{std::cos(angle), 0}, {std::sin(angle), 0}};
}

/// `hand` is 1 for R and -1 for L.
FeedResponse circular_feed(double angle, double hand) {
  const double cosine = std::cos(angle) / std::numbers::sqrt2;
  const double sine = std::sin(angle) / std::numbers::sqrt2;
  return {{cosine, -hand * sine}, {sine, hand * cosine}};
}

}  // namespace

std::vector<FeedResponses> turned_feeds(const std::vector<Antenna>& antennas) {
  const auto is_nominal = [](const Antenna& it) { return it.feed_angles == Antenna().feed_angles; };
  if (std::ranges::all_of(antennas, is_nominal)) return {};
  std::vector<FeedResponses> feeds;
  for (const Antenna& antenna : antennas) {
    const auto [x, y, r, l] = antenna.feed_angles;
    feeds.push_back({circular_feed(r, 1), circular_feed(l, -1), linear_feed(x), linear_feed(y)});
  }
  return feeds;
}

}  // namespace skymodel
