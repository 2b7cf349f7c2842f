#pragma once

#include <functional>
#include <vector>

#include "core/methods/blocks.hpp"

namespace skymodel::cpu {

/// A block, and the rows of it that are still to be done. Unusable ones among them are skipped.
struct Work {
  /// With every row.
  Work(const VisibilityBlock& of, Operation what, Progress& reported_to);

  IndexRange channels() const { return channels_of(block); }

  VisibilityBlock block;
  Operation operation;
  Progress& progress;
  std::vector<std::size_t> rows;
};

/// One method's tables for some sources.
class RowSum {
 public:
  virtual ~RowSum() = default;

  /// Computes the rows that it can, and leaves the others in the work.
  virtual void take(Work& work) const = 0;

  /// For a caller that has no use for the rows that are left.
  void apply(const VisibilityBlock& block, Operation operation, Progress& progress) const {
    Work work(block, operation, progress);
    take(work);
  }
};

/// Puts `values`, which are [row][channel][correlation], into those rows of a block.
void store_rows(const std::complex<double>* values, std::span<const std::size_t> rows,
                const VisibilityBlock& block, Operation operation, int threads = 1);

/// For a sum of several terms that is to be rounded once. `predict` fills in the work's rows, some
/// at a time, in a block of doubles.
void sum_in_double(const Work& work, int threads,
                   const std::function<void(const VisibilityBlock&)>& predict);

}  // namespace skymodel::cpu
