#pragma once

#include "core/methods/grid/sky_box.hpp"

// How a row lies in the sky's transform. Smearing is the transform's mean over a short line in
// time and another in frequency, so a smeared row is a weighted sum of plain ones.

namespace skymodel {

/// Gauss-Legendre rules for a mean from -1/2 to 1/2.
struct Averaging {
  static constexpr int most_points = 8;

  explicit Averaging(double tolerance = 0);

  /// For waves that turn this much from end to end. It is over `most_points` if none will do.
  SKYMODEL_HOST_DEVICE int points_for(double turns) const {
    int points = 1;
    while (points <= most_points && turns > most_turns[points - 1]) ++points;
    return points;
  }

  using Row = std::array<double, most_points>;
  Row most_turns = {};
  std::array<Row, most_points> places = {};  ///< [points - 1][point]
  std::array<Row, most_points> weights = {};
};

/// At k wavelengths a metre, the transform at start + slope k, times weight, and turned by
/// turns + path k. That leaves out the turn by the row's own path to the box's centre.
struct GridLine {
  Triple start;
  Triple slope;
  double turns;
  double path;
  double weight;
  /// The sky is real, so a line at v < 0 is the conjugate of its opposite, which this then is.
  bool mirrored;
};

/// How far a row moves in its interval.
struct Drift {
  Baseline baseline;
  double centre_path;
};

/// Makes a reach at least as far as another.
inline void extend(Triple& wavelengths, const Triple& other) {
  for (int axis = 0; axis < 3; ++axis) wavelengths[axis] = std::max(wavelengths[axis], other[axis]);
}

/// The rows that a grid serves. The host and a GPU judge a row alike, to the last bit.
struct GridReach {
  SKYMODEL_HOST_DEVICE Drift drift_of(const Baseline& row) const {
    const auto [u, v, w, interval, antenna1, antenna2] = row;
    const Baseline moved = {interval * (w * earth.about_v - v * earth.about_w),
                            interval * u * earth.about_w, -interval * u * earth.about_v};
    return {moved, box.centre_path(moved) + earth.n_offset * moved.w};
  }

  SKYMODEL_HOST_DEVICE int points_in_time(const Drift& drift) const {
    return averaging.points_for((box.spread(drift.baseline) + std::abs(drift.centre_path)) *
                                highest);
  }
  SKYMODEL_HOST_DEVICE int points_in_channel(const Baseline& row, double width) const {
    return averaging.points_for((box.spread(row) + std::abs(box.centre_path(row))) * width);
  }

  /// The most that the path of any source, on any of a row's lines, differs from the centre's.
  double spread_of_lines(const Baseline& row) const {
    const Drift drift = drift_of(row);
    return box.spread(row) + (box.spread(drift.baseline) + std::abs(drift.centre_path)) / 2;
  }

  /// The least `wavelengths` that would serve a row.
  SKYMODEL_HOST_DEVICE Triple needed_by(const Baseline& row) const {
    Triple needed = box.sheared(row);
    const Triple moved = box.sheared(drift_of(row).baseline);
    for (int axis = 0; axis < 3; ++axis) {
      needed[axis] =
          std::abs(needed[axis]) * (highest + widest / 2) + std::abs(moved[axis]) / 2 * highest;
    }
    return needed;
  }

  SKYMODEL_HOST_DEVICE bool can_average(const Baseline& row) const {
    return points_in_time(drift_of(row)) <= Averaging::most_points &&
           points_in_channel(row, widest) <= Averaging::most_points &&
           box.spread(row) + std::abs(box.centre_path(row)) <= longest_path;
  }

  SKYMODEL_HOST_DEVICE bool admit(const Baseline& row) const {
    const Triple needed = needed_by(row);
    return needed[0] <= wavelengths[0] && needed[1] <= wavelengths[1] &&
           needed[2] <= wavelengths[2] && can_average(row) &&
           std::abs(box.sheared(drift_of(row).baseline)[1]) * widest / 4 <= below_zero;
  }

  /// Calls `visit` with each line of an admitted row, for channels of one width.
  template <typename Visit>
  SKYMODEL_HOST_DEVICE void visit_lines(const Baseline& row, double width, Visit&& visit) const {
    const Drift drift = drift_of(row);
    const Triple at = box.sheared(row);
    const Triple moved = box.sheared(drift.baseline);
    const int times = points_in_time(drift);
    const int shifts = points_in_channel(row, width);
    for (int time = 0; time < times; ++time) {
      const double when = averaging.places[times - 1][time];
      const double sign = at[1] + when * moved[1] < 0 ? -1 : 1;
      for (int index = 0; index < shifts; ++index) {
        const double shift = width * averaging.places[shifts - 1][index];
        GridLine line = {{},
                         {},
                         shift * box.centre_path(row),
                         when * drift.centre_path,
                         averaging.weights[times - 1][time] * averaging.weights[shifts - 1][index],
                         sign < 0};
        for (int axis = 0; axis < 3; ++axis) {
          line.start[axis] = sign * shift * at[axis];
          line.slope[axis] = sign * (at[axis] + when * moved[axis]);
        }
        visit(line);
      }
    }
  }

  SkyBox box = {};
  EarthRotation earth = {};
  double highest = 0;  ///< Of the channels, in wavelengths a metre.
  double widest = 0;
  double longest_path = INFINITY;  ///< For which the channels' widths count as equal.
  Averaging averaging = Averaging();
  Triple wavelengths = {};  ///< The largest size of each sheared coordinate.
  double below_zero = 0;    ///< How far v may go, which smearing alone takes it to.
};

}  // namespace skymodel
