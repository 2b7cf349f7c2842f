#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <unordered_map>

#include "core/telescope/astrometry.hpp"
#include "skymodel/observation.hpp"

// What the formats' antenna tables have in common. Most jobs need none of it, so whatever is
// missing or damaged is left unknown.

namespace skymodel::io {

inline constexpr std::size_t most_listed_antennas = 1 << 20;

/// Runs `read` as far as it gets.
template <typename Read>
void if_readable(Read read) try {
  read();
} catch (const std::exception&) {
  return;
}

/// From the numbers that a file's rows give antennas, to their indices in its table.
class AntennaIndex {
 public:
  /// Call this for each antenna in turn. Of two with one number, the later counts.
  void add(std::int64_t number) { indices_[number] = size_++; }

  /// One past the last, if the number is not in the table.
  std::int32_t of(std::int64_t number) const {
    const auto found = indices_.find(number);
    return found == indices_.end() ? size_ : found->second;
  }

 private:
  std::unordered_map<std::int64_t, std::int32_t> indices_;
  std::int32_t size_ = 0;
};

/// Each gives what it is given, or zero if that cannot be right.
Vector3 position_on_earth(const Vector3& itrf);
double plausible_diameter(double metres);

/// Empty if it is not on the sky, or is the (0, 0) that writers put for none.
std::optional<Direction> stated_pointing(const Direction& direction);

/// As Measurement Sets and pyuvdata name them, in either case.
Mount mount_named(std::string_view name);

/// From the name of the first receptor and the angles of both, in radians. As in CASA, circular
/// feeds take the first angle, and two linear feeds with one angle are at a right angle.
Antenna::FeedAngles feed_angles_of(std::string_view first_name, double first, double second);

}  // namespace skymodel::io
