#include "io/uvh5/feeds.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/text.hpp"
#include "core/units.hpp"
#include "io/hdf5/dataset.hpp"

namespace skymodel::io::uvh5 {
namespace {

constexpr std::size_t most_feeds = 1 << 20;

Feeds from_angles(const std::vector<std::string>& names, const std::vector<double>& angles) {
  for (const bool east : {false, true}) {
    bool fits = names.size() == angles.size();
    for (std::size_t feed = 0; fits && feed < names.size(); ++feed) {
      const bool across = lower_case(names[feed]) == (east ? "x" : "y");
      constexpr double stored_in_float = 1e-6;
      fits = std::abs(angles[feed] - (across ? pi / 2 : 0)) < stored_in_float;
    }
    if (fits) return {.x_points_east = east};
  }
  return {.oddity = "Header/feed_angle has feeds that point neither north nor east"};
}

Feeds from_orientation(const std::string& name) {
  if (name == "east" || name == "e" || name == "ew") return {.x_points_east = true};
  if (name == "north" || name == "n" || name == "ns") return {};
  return {.oddity = fmt::format("Header/x_orientation is {}, not north or east", quote(name))};
}

}  // namespace

Feeds read_feeds(hid_t file) {
  using hdf5::Dataset;
  if (hdf5::exists(file, "Header/feed_angle") && hdf5::exists(file, "Header/feed_array")) {
    return from_angles(Dataset(file, "Header/feed_array").strings(most_feeds),
                       Dataset(file, "Header/feed_angle").values<double>(most_feeds));
  }
  if (hdf5::exists(file, "Header/x_orientation")) {
    return from_orientation(lower_case(Dataset(file, "Header/x_orientation").string()));
  }
  return {};
}

}  // namespace skymodel::io::uvh5
