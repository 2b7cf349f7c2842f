#pragma once

#include <vector>

#include "core/methods/expansion.hpp"

// An expansion's sources as the vector kernels take them: in packs, with a source in each lane.

namespace skymodel::cpu {

/// The lanes of the widest vector.
inline constexpr std::size_t pack_size = 16;

template <typename Real>
struct alignas(64) Lanes {
  std::array<Real, pack_size> values;
};

/// Memory that starts on a cache line, and is zero at first.
template <typename Real>
class AlignedArray {
 public:
  explicit AlignedArray(std::size_t size = 0) : lanes_((size + pack_size - 1) / pack_size) {}

  Real* data() { return reinterpret_cast<Real*>(lanes_.data()); }
  const Real* data() const { return reinterpret_cast<const Real*>(lanes_.data()); }
  Real& operator[](std::size_t index) { return data()[index]; }

 private:
  std::vector<Lanes<Real>> lanes_;
};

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
