#pragma once

#include "engine/planner/grid_planner.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// A fair sample of some rows, for Options::typical_uvw. With `extremes` it adds those that lie
/// furthest out along each axis and each diagonal, so that a grid which reaches the sample hardly
/// misses a row.
class TypicalUvw {
 public:
  TypicalUvw(std::size_t rows, bool extremes);

  /// Call this for each of the rows.
  void offer(const Baseline& row);

  std::vector<Triple> take();

 private:
  struct Outermost {
    Triple direction;
    double furthest = 0;
    Triple row = {};
  };

  UvwSample sample_;
  std::vector<Outermost> outermost_;
};

/// Judges a row by its number in the file.
using RowFilter = std::function<bool(std::size_t)>;

/// Surveys the file for such a sample of the selected rows.
std::vector<Triple> typical_uvw(const Selection& selection, bool extremes,
                                const RowFilter& wanted = {});

}  // namespace skymodel::io
