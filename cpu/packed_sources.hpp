#pragma once

#include <vector>

#include "core/base/aligned_array.hpp"
#include "core/methods/expansion.hpp"

// An expansion's sources as the vector kernels take them: in packs, with a source in each lane.

namespace skymodel::cpu {

/// A layer is one plane at one node, and they are numbered by plane first.
template <typename Real>
struct PackedView {
  std::size_t count;  ///< Of sources. The last pack is padded with sources of no flux.
  int rank;
  int layers;
  const double* directions;  ///< [pack][l, m, n - 1][lane]
  const double* ellipses;    ///< [pack][6][lane]; null for points.
  const Real* amplitudes;    ///< [pack][layer][lane]
  const Channel* nodes;      ///< Null unless the amplitudes are tapered.
  EarthRotation earth;
};

template <typename Real>
class PackedSources {
 public:
  /// In the order of the expansion's members.
  PackedSources(const Sources& sources, const Expansion& expansion, const LayerFluxes& fluxes);
  PackedSources(const PackedSources&) = delete;
  PackedSources& operator=(const PackedSources&) = delete;

  const PackedView<Real>& view() const { return view_; }

 private:
  AlignedArray<double> directions_;
  AlignedArray<double> ellipses_;
  AlignedArray<Real> amplitudes_;
  std::vector<Channel> nodes_;
  PackedView<Real> view_;
};

}  // namespace skymodel::cpu
