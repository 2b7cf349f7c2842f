#pragma once

#include <map>

#include "engine/solver/solve.hpp"
#include "pipeline/peel/cells.hpp"
#include "pipeline/peel/solutions.hpp"

namespace skymodel::io {

/// How many cells' sums fit in their share of --memory. Throws if none does.
std::size_t cells_within(const Cells& cells, const solver::Layout& layout, std::size_t memory);

/// Holds the sums of as many cells as the memory allows, and solves each once it has all its rows.
/// A cell for which there is no room when its first row comes waits for the next pass.
class OpenCells {
 public:
  OpenCells(const Cells& cells, const solver::Layout& layout, const FileOptions& options,
            Solutions& solutions);

  /// Null if the cell is not for this pass.
  solver::CellSums* sums_for(std::size_t cell);
  /// Says that so many pairs of a row and a channel have been added.
  void count(std::size_t cell, std::size_t added);

  /// Ends a pass over the data. True if another is needed.
  bool end_pass();

  /// The share of the samples that have been added.
  double progress() const { return added_ / total_; }

 private:
  void solve_complete();

  const Cells& cells_;
  const solver::Layout& layout_;
  Solutions& solutions_;
  solver::Limits limits_;
  int threads_;
  std::size_t capacity_;
  std::vector<std::size_t> missing_;  ///< For each cell.
  std::vector<bool> put_off_;
  std::map<std::size_t, std::unique_ptr<solver::CellSums>> open_;
  std::vector<std::size_t> complete_;
  std::vector<std::unique_ptr<solver::CellSums>> spare_;
  double added_ = 0;
  double total_;
};

}  // namespace skymodel::io
