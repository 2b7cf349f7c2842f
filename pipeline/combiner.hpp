#pragma once

#include <span>

#include "pipeline/block_observer.hpp"
#include "pipeline/statistics.hpp"

namespace skymodel::io {

/// Subtracts, adds, divides by or stores each block's model, and measures how well it fits.
class Combiner {
 public:
  Combiner(const Description& file, Operation operation, int threads)
      : file_(file), operation_(operation), threads_(threads) {}

  /// `model` is for these of the block's rows, and has the type of its samples.
  void combine(Block& block, const BlockChannels& channels, std::span<const std::size_t> rows,
               BlockObserver::Model model);

  const Statistics& statistics() const { return statistics_; }

 private:
  const Description& file_;
  Operation operation_;
  int threads_;
  Statistics statistics_;
};

}  // namespace skymodel::io
