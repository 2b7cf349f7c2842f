#pragma once

#include <optional>

#include "core/layout.hpp"

namespace skymodel {

/// Only points with no smearing have a transform that is the same for every row.
inline bool suits_a_grid(const Expansion& group) {
  return !group.tapered;
}

/// The cheapest split of Options::typical_uvw by length that fits in `memory`, or for the method
/// `grid` the largest. Empty if none beats `other_seconds_per_row`.
std::optional<GridChoice> choose_grid(const Sources& sources, const Expansion& group,
                                      const Allowance& allowance, bool in_float,
                                      double other_seconds_per_row, const Options& options,
                                      std::size_t memory);

/// An even sample of some rows, for Options::typical_uvw.
class UvwSample {
 public:
  explicit UvwSample(std::size_t rows) : rows_(static_cast<double>(rows)) {}

  /// Call this for each of the rows.
  void offer(const Baseline& row);

  std::vector<Triple> take() { return std::move(kept_); }

 private:
  double rows_;
  double lot_ = 0;
  std::vector<Triple> kept_;
};

}  // namespace skymodel
