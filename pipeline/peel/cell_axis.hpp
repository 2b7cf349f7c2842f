#pragma once

#include <span>
#include <vector>

#include "core/base/index_range.hpp"
#include "pipeline/peel/request.hpp"

namespace skymodel::io {

/// The times or the frequencies, cut into cells.
///
/// An H5parm gives no edges: a value takes the nearest entry of the axis. So each cell has an entry
/// at its nominal centre, and one more at any end that would otherwise fall to its neighbour.
class CellAxis {
 public:
  /// All ascend, and no cell reaches into a second stretch or across a gap longer than itself.
  CellAxis(const std::vector<std::vector<double>>& stretches, CellLength length);

  std::size_t size() const { return cells_.size(); }
  std::size_t cell_of(double value) const;
  /// Between its first value and its last, where a partial cell's nominal centre need not be.
  double middle_of(std::size_t cell) const { return (cells_[cell].first + cells_[cell].last) / 2; }

  const std::vector<double>& entries() const { return entries_; }
  IndexRange entries_of(std::size_t cell) const { return cells_[cell].entries; }

 private:
  struct Cell {
    double first, last, centre;
    IndexRange entries = {};
  };

  void cut(std::span<const double> values, CellLength length);
  void place_entries();

  std::vector<Cell> cells_;
  std::vector<double> entries_;
  std::vector<std::size_t> owners_;  ///< Of each entry.
};

}  // namespace skymodel::io
