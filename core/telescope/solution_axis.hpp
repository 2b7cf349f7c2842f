#pragma once

#include <cstddef>
#include <vector>

namespace skymodel {

/// The centres of solutions' cells, in time or in frequency. One cell, or none, holds everywhere.
class SolutionAxis {
 public:
  /// A value is that of cell `lower`, and `weight` of the way to that of `upper`.
  struct Place {
    bool operator==(const Place&) const = default;

    std::size_t lower = 0;
    std::size_t upper = 0;
    double weight = 0;
  };

  /// They must be finite and distinct, in any order. Values may be wrong by `rounding`.
  SolutionAxis(const std::vector<double>& centres, double rounding);

  /// A tie goes to the lower.
  Place nearest(double value) const;
  /// Beyond either end, that end's cell.
  Place between(double value) const;

  /// Whether a value is at most one interval beyond the ends: that at the end, or else the
  /// `widest`.
  bool covers(double value, bool widest = false) const;
  double lowest() const { return centres_.front(); }
  double highest() const { return centres_.back(); }

 private:
  std::vector<double> centres_;  ///< Ascending.
  std::vector<std::size_t> cells_;
  double rounding_;
};

/// Files store times coarsely.
inline constexpr double time_rounding_seconds = 1e-3;
inline constexpr double frequency_rounding_hz = 1e-3;

}  // namespace skymodel
