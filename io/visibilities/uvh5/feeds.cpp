#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/hdf5/dataset.hpp"
#include "io/visibilities/antennas.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvh5/header.hpp"

namespace skymodel::io::uvh5 {
namespace {

/// The angles of X or R, and of Y or L.
using FeedPair = std::array<double, 2>;
using FeedPairs = std::vector<FeedPair>;

constexpr std::size_t most_feeds = 1 << 20;
constexpr double stored_in_float = 1e-6;

bool same_angle(double a, double b, double period = 2 * pi) {
  return std::abs(std::remainder(a - b, period)) < stored_in_float;
}

/// Which of "xyrl" the correlations are made of.
std::string feeds_behind(const std::vector<SpectralSetup>& setups) {
  // In the order of Correlation.
  constexpr std::array<std::string_view, 12> feeds = {"",   "",   "",  "",  "r",  "l",
                                                      "rl", "rl", "x", "y", "xy", "xy"};
  std::string used;
  for (const SpectralSetup& setup : setups) {
    for (const Correlation label : setup.labels) {
      for (const char feed : feeds.at(static_cast<std::size_t>(label))) {
        if (used.find(feed) == std::string::npos) used += feed;
      }
    }
  }
  return used;
}

/// Each antenna's angles. A feed that no correlation uses is put where its partner expects it.
FeedPairs read_pairs(hid_t file, const std::string& used, bool linear) {
  const hdf5::Dataset names_dataset(file, "Header/feed_array");
  const hdf5::Dataset angles_dataset(file, "Header/feed_angle");
  angles_dataset.require_shape(names_dataset.shape(), "Header/feed_array");
  const std::vector<std::string> names = names_dataset.strings(most_feeds);
  const std::vector<double> angles = angles_dataset.values<double>(most_feeds);
  const std::size_t width = names_dataset.shape().empty() ? 1 : names_dataset.shape().back();

  FeedPairs pairs(names.size() / width, {NAN, NAN});
  for (std::size_t antenna = 0; antenna < pairs.size(); ++antenna) {
    FeedPair& pair = pairs[antenna];
    for (const char feed : used) {
      double& angle = pair[feed == 'x' || feed == 'r' ? 0 : 1];
      for (std::size_t index = antenna * width; index < (antenna + 1) * width; ++index) {
        if (lower_case(names[index]) == std::string(1, feed)) angle = angles[index];
      }
      if (std::isfinite(angle)) continue;
      fail(ErrorKind::input, "Header/feed_angle has no angle for a feed {} in its row {}", feed,
           antenna);
    }
    // Y is a right angle from X, on whichever side makes a plain layout plain.
    const auto partner = [&](double angle) {
      return !linear ? angle : same_angle(angle, pi / 2) ? 0 : angle + pi / 2;
    };
    if (std::isnan(pair[0])) pair[0] = partner(pair[1]);
    if (std::isnan(pair[1])) pair[1] = partner(pair[0]);
  }
  return pairs;
}

bool all_at(const FeedPairs& pairs, const FeedPair& angles, double period = 2 * pi) {
  return std::ranges::all_of(pairs, [&](const FeedPair& pair) {
    return same_angle(pair[0], angles[0], period) && same_angle(pair[1], angles[1], period);
  });
}

/// Nothing, unless every feed is on an axis. pyuvdata then takes its angle modulo half a turn.
std::optional<Feeds> plain_feeds(const FeedPairs& pairs, bool linear, bool cross_hands) {
  if (!linear) {
    if (all_at(pairs, {0, 0}) || all_at(pairs, {pi, pi})) return Feeds{};
    if (!all_at(pairs, {pi / 2, pi / 2})) return {};
    if (!cross_hands) return Feeds{};
    fail(ErrorKind::input,
         "Header/feed_angle has circular feeds at 90 degrees, which negates Q and U, but is also "
         "what pyuvdata makes of an x_orientation of north, which does not");
  }
  for (const bool east : {false, true}) {
    const FeedPair axes = {east ? pi / 2 : 0, east ? 0 : pi / 2};
    if (!all_at(pairs, axes, pi)) continue;
    if (all_at(pairs, axes) || all_at(pairs, {axes[0] + pi, axes[1] + pi}) || !cross_hands) {
      return Feeds{.x_points_east = east};
    }
    fail(ErrorKind::input,
         "Header/feed_angle has only some feeds pointing south or west, which negates their "
         "cross-hands, but which pyuvdata takes as pointing north or east");
  }
  return {};
}

/// Throws what is odd about them.
Feeds from_angles(hid_t file, const std::vector<SpectralSetup>& setups) {
  using enum Correlation;
  const bool stokes = has_label(setups, i, v);
  std::string used = feeds_behind(setups);
  if (used.empty()) {
    const auto names = hdf5::Dataset(file, "Header/feed_array").strings(most_feeds);
    used = lower_case(names.front()).find_first_of("rl") == 0 ? "rl" : "xy";
  }
  const bool linear = used.find_first_of("xy") != std::string::npos;
  if (linear && used.find_first_of("rl") != std::string::npos) {
    fail(ErrorKind::input,
         "the products are both linear and circular, so Header/feed_angle cannot describe them");
  }

  const FeedPairs pairs = read_pairs(file, used, linear);
  const bool cross_hands = stokes || has_label(setups, xy, yx) || has_label(setups, rl, lr);
  if (const auto plain = plain_feeds(pairs, linear, cross_hands)) return *plain;
  if (stokes) {
    fail(
        ErrorKind::input,
        "the data are Stokes parameters from feeds that Header/feed_angle turns, and the file does "
        "not say whether Q and U were turned back");
  }
  bool square = true;
  for (const auto [x, y] : pairs) {
    // Some writers give both feeds the angle of X.
    if (linear && std::abs(std::cos(x - y)) > std::sin(10 * degree)) {
      fail(ErrorKind::input,
           "Header/feed_angle has X at {:g} and Y at {:g} degrees, far from a right angle",
           x / degree, y / degree);
    }
    square = square && (!linear || same_angle(x - y, pi / 2, pi));
  }
  const auto angles_of = [&](const FeedPair& it) {
    using Angles = Antenna::FeedAngles;
    return linear ? Angles{.x = it[0], .y = it[1]} : Angles{.r = it[0], .l = it[1]};
  };
  if (all_at(pairs, pairs.front())) {
    return {.layout = square ? FeedLayout::turned : FeedLayout::unlike,
            .shared = angles_of(pairs.front())};
  }

  const hdf5::Dataset numbers(file, "Header/antenna_numbers");
  numbers.require_shape({pairs.size()}, "Header/feed_angle");
  numbers.values<std::int64_t>(pairs.size());  // Throws if rows could not be matched to them.
  Feeds feeds = {.layout = FeedLayout::unlike};
  std::ranges::transform(pairs, std::back_inserter(feeds.by_antenna), angles_of);
  return feeds;
}

/// Some writers give Y the angle of X, and mean a right angle more. Only beams and feed rotation
/// take that as so. Empty for any other file.
std::vector<Antenna::FeedAngles> angles_of_x_alone(hid_t file) {
  std::vector<Antenna::FeedAngles> angles;
  if_readable([&] {
    const FeedPairs pairs = read_pairs(file, "xy", true);
    if (!std::ranges::all_of(pairs, [](const FeedPair& it) { return same_angle(it[0], it[1]); }))
      return;
    for (const auto [x, y] : pairs) angles.push_back(feed_angles_of("x", x, y));
  });
  return angles;
}

Feeds from_orientation(const std::string& name) {
  if (const auto east = x_points_east_in(name)) return {.x_points_east = *east};
  fail(ErrorKind::input, "Header/x_orientation is {}, not north or east", quote(name));
}

}  // namespace

Feeds read_feeds(hid_t file, std::optional<XFeed> x_feed, Description& description) try {
  if (const auto east = given_x_east(x_feed, description)) return {.x_points_east = *east};
  if (hdf5::exists(file, "Header/feed_angle")) {
    Feeds feeds = from_angles(file, description.setups);
    if (feeds.layout != FeedLayout::unlike) return feeds;
    description.warnings.push_back(warning(
        "feed-angles",
        "Header/feed_angle differs between antennas, or between X and Y by other than a right "
        "angle, so even Stokes I is turned; that is wrong for data that were corrected for it"));
    return feeds;
  }
  if (hdf5::exists(file, "Header/x_orientation")) {
    return from_orientation(lower_case(hdf5::Dataset(file, "Header/x_orientation").string()));
  }
  doubt_x_north(description);
  return {};
} catch (const Error& error) {
  description.odd_feeds = error.what();
  return {.by_antenna = angles_of_x_alone(file)};
}

}  // namespace skymodel::io::uvh5
