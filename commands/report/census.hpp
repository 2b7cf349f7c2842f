#pragma once

#include "pipeline/selection/selection.hpp"

namespace skymodel::commands {

/// From 0 to 1, evenly over any set of rows. Its step is irrational, so it cannot fall in with the
/// order of the baselines.
double draw_for_row(std::size_t number);

/// What the report needs to know of the cross-correlations before it lays out its tables. It is
/// the same on every rank, and its size does not grow with the file's.
struct Census {
  /// Surveys the file. `field` is an index into its description.
  Census(const io::Selection& selection, std::size_t field);

  struct Pair {
    std::size_t index() const { return second * (second - 1) / 2 + first; }

    std::size_t first = 0;  ///< Places in `antennas`, the lower first.
    std::size_t second = 0;
    bool reversed = false;  ///< The row has them the other way from most of the file's rows.
  };
  /// Empty unless they are two of `antennas`.
  std::optional<Pair> pair_of(std::int32_t antenna1, std::int32_t antenna2) const;
  std::size_t pairs() const { return antennas.size() * (antennas.size() - 1) / 2; }

  /// Their numbers, for any that the file does not name.
  std::vector<std::string> antenna_names(const io::Selection& selection) const;

  /// "minutes from 2024-01-02T03:04:05 UTC". There must be some times.
  std::string time_label() const;
  double minutes_at(double time) const { return (time - times.front()) * 24 * 60; }

  std::vector<std::int32_t> antennas;  ///< Ascending.
  bool mostly_descending = false;      ///< Most rows have the higher antenna first.
  /// The rest are of the one field. These are an even sample of its integrations, ascending.
  std::vector<double> times;
  double last_time = 0;
  double simultaneous = 0;  ///< In days: rows so soon after one of `times` are of its integration.
  std::size_t setup = 0;    ///< The one with the most channels.
  /// The numbers of some rows that have it. Any first few are an even sample.
  std::vector<std::size_t> rows;
};

}  // namespace skymodel::commands
