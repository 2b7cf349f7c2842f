#pragma once

#include "core/base/communicator.hpp"
#include "core/methods/imaging.hpp"
#include "core/methods/slab.hpp"

namespace skymodel {

/// Takes each row to the ranks whose slabs it crosses. Every rank makes each call,
/// whatever the number of its own rows.
class SlabPost {
 public:
  /// The arguments must outlive this.
  SlabPost(Communicator& comm, const GridDesign& design, std::span<const Channel> channels);

  /// Adds everyone's readings of their slabs to the rows that the design admits. All the blocks
  /// must have the same channels.
  void read(const Engine& degridder, const VisibilityBlock& block, std::size_t terms_a_sample,
            Progress& progress);

  /// Gives `take` the rows, from everyone's feed, that cross this member's slab.
  void deliver(const RowFeed& feed, const std::function<void(const WeightedRows&)>& take);

 private:
  /// The nearest and furthest of a slab's columns from u = 0, with the width of a sample's taps.
  struct Band {
    double nearest;
    double furthest;
  };

  /// Those of some rows that cross a member's slab.
  std::vector<std::size_t> rows_for(int rank, const VisibilityBlock& block, std::size_t first,
                                    std::size_t end) const;
  bool anyone(bool own);
  void deliver_some(const WeightedRows& own, std::size_t first, std::size_t end,
                    const std::function<void(const WeightedRows&)>& take);

  Communicator& comm_;
  const GridReach& reach_;
  std::span<const Channel> channels_;
  std::vector<Band> bands_;
};

}  // namespace skymodel
