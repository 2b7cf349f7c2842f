#pragma once

#include "core/methods/grid/imaging.hpp"
#include "core/methods/grid/slab.hpp"
#include "cpu/work.hpp"
#include "mpi/communicator.hpp"

namespace skymodel::mpi {

/// Takes each row to the ranks whose slabs it crosses. Every rank makes each call,
/// whatever the number of its own rows.
class RowExchange {
 public:
  /// The arguments must outlive this.
  RowExchange(const Communicator& comm, const GridDesign& design,
              std::span<const Channel> channels);

  /// Adds what every rank degrids from its slab to the rows that the design admits. All the blocks
  /// must have the same channels.
  void degrid(const cpu::RowSum& degridder, const VisibilityBlock& block,
              std::size_t terms_a_sample, Progress& progress);

  /// Gives `take` the rows, from everyone's source, that cross this rank's slab.
  void deliver(const RowSource& source, const std::function<void(const WeightedRows&)>& take);

 private:
  /// The nearest and furthest of a slab's columns from u = 0, with the width of a sample's taps.
  struct URange {
    double nearest;
    double furthest;
  };

  /// Those of some rows that cross a rank's slab.
  std::vector<std::size_t> rows_for(int rank, const VisibilityBlock& block, std::size_t first,
                                    std::size_t end) const;
  bool any_rank(bool own);
  void deliver_some(const WeightedRows& own, std::size_t first, std::size_t end,
                    const std::function<void(const WeightedRows&)>& take);

  const Communicator& comm_;
  const GridReach& reach_;
  std::span<const Channel> channels_;
  std::vector<URange> ranges_;
};

}  // namespace skymodel::mpi
