#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <string_view>

namespace skymodel::io {

/// Between two Modified Julian Dates in UTC, with both ends included.
struct TimeRange {
  /// Everything.
  TimeRange() = default;
  /// From "START,END" in ISO 8601. Either may be empty.
  explicit TimeRange(std::string_view text);

  bool operator==(const TimeRange&) const = default;

  bool limited() const { return std::isfinite(start) || std::isfinite(end); }

  /// To the nearest millisecond, since a Julian Date in double holds little more.
  bool contains(double time) const {
    constexpr double half_a_millisecond = 0.5e-3 / 86400;
    return !(time < start - half_a_millisecond || time > end + half_a_millisecond);
  }

  double start = -std::numeric_limits<double>::infinity();
  double end = std::numeric_limits<double>::infinity();
};

/// From 1900 to 2100, which ERFA's model of the Earth's orbit covers.
constexpr bool is_plausible_time(double time) {
  return time >= 15020 && time <= 88069;
}

/// 2024-01-02T03:04:05.000
std::string iso_time(double time);

/// As the constructor takes it.
std::string to_string(const TimeRange& range);

}  // namespace skymodel::io
