#pragma once

#include <memory>
#include <span>

#include "core/methods/grid/slab.hpp"
#include "cpu/grid/kernels.hpp"

namespace skymodel::cpu {

/// Zeros that start on a cache line, in huge pages where the system has them. Pages that are never
/// touched cost nothing.
std::shared_ptr<void> zeroed_pages(std::size_t bytes);

/// The w-planes at w and -w, which one FFT gives. Each starts at the first column that is held.
template <typename Real>
struct WPlanePair {
  int layer;
  double w;
  Real* w_plane;
  Real* mirror;  ///< Null if w is 0.
};

/// The cells of some of a design's pairs of w-planes. Pairs are numbered by layer first.
template <typename Real>
class UvwGrid {
 public:
  /// With room for `room` pairs at a time, and none held.
  UvwGrid(GridDesign of, int layers, std::size_t room, const Slab& part);

  std::size_t pairs() const { return w_planes_[0].size() / design.w_planes() * design.pairs(); }

  /// Gives the room to the pairs from `first` on. Their cells keep what was there before.
  std::vector<WPlanePair<Real>> hold(std::size_t first);

  /// Walks then take the layer as zero.
  void drop(int layer);

  void set_to_zero();

  /// Calls `take` with the walks that together cover what is held of a line.
  template <typename Take>
  void visit_walks(const GridLine& line, std::span<const double> per_metre, Take&& take) const {
    for (std::size_t side = 0; side < w_planes_.size(); ++side) take(walk(side, line, per_metre));
  }

  /// Puts admitted rows that are near each other in the grid near each other in the list.
  void sort(const VisibilityBlock& block, std::span<std::size_t> rows) const;

  const GridDesign design;
  const Slab slab;

 private:
  Taps<Real> taps_along(int axis) const;
  GridWalk<Real> walk(std::size_t side, GridLine line, std::span<const double> per_metre) const;

  std::size_t room_;
  std::size_t numbers_;
  std::shared_ptr<void> cells_;
  /// [side][layer][w]. A slab's mirrors have other columns, so they are a side of their own.
  std::vector<std::vector<Real*>> w_planes_;
  std::array<Taps<Real>, 3> taps_;
};

}  // namespace skymodel::cpu
