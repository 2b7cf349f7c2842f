#pragma once

#include <memory>

#include "core/grid_design.hpp"
#include "cpu/tap_tables.hpp"

namespace skymodel::cpu {

/// Zeros that start on a cache line, in huge pages where the system has them. Pages that are never
/// touched cost nothing.
std::shared_ptr<void> zeroed_pages(std::size_t bytes);

/// The planes at w and -w, which one FFT gives.
template <typename Real>
struct PlanePair {
  int layer;
  double w;
  Real* plane;
  Real* mirror;  ///< Null if w is 0.
};

/// The cells of some of a design's pairs of planes. Pairs are numbered by layer first.
template <typename Real>
class Lattice {
 public:
  /// With room for `room` pairs at a time, and none held.
  Lattice(GridDesign of, int layers, std::size_t room);

  std::size_t pairs() const { return planes_.size() / design.planes() * design.pairs(); }

  /// Gives the room to the pairs from `first` on. Their cells keep what was there before.
  std::vector<PlanePair<Real>> hold(std::size_t first);

  /// Walks then take the layer as zero.
  void drop(int layer);

  LatticeWalk<Real> walk(int layer, GridLine line, const double* per_metre,
                         std::size_t count) const;

  /// Rows that are near each other in the lattice are near each other in this order.
  std::vector<std::size_t> order_of(const VisibilityBlock& block) const;

  const GridDesign design;

 private:
  Taps<Real> taps_along(int axis) const;

  std::size_t room_;
  std::shared_ptr<void> cells_;
  std::vector<Real*> planes_;  ///< [layer][w]
  std::array<Taps<Real>, 3> taps_;
};

}  // namespace skymodel::cpu
