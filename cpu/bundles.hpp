#pragma once

#include <complex>
#include <vector>

#include "core/methods/expansion.hpp"

// An expansion's sources as the vector kernels take them: a vector's lanes are sources.

namespace skymodel::cpu {

/// The lanes of the widest vector.
inline constexpr std::size_t bundle_size = 16;

template <typename Real>
struct alignas(64) Lanes {
  std::array<Real, bundle_size> values;
};

/// Memory that starts on a cache line, and is zero at first.
template <typename Real>
class AlignedArray {
 public:
  explicit AlignedArray(std::size_t size = 0) : lanes_((size + bundle_size - 1) / bundle_size) {}

  Real* data() { return reinterpret_cast<Real*>(lanes_.data()); }
  const Real* data() const { return reinterpret_cast<const Real*>(lanes_.data()); }
  Real& operator[](std::size_t index) { return data()[index]; }

 private:
  std::vector<Lanes<Real>> lanes_;
};

/// A layer is one plane at one node, and they are numbered by plane first.
template <typename Real>
struct BundleView {
  std::size_t count;  ///< Of sources. The last bundle is filled with dark copies of the last one.
  int rank;
  int layers;
  const double* directions;  ///< [bundle][l, m, n - 1][lane]
  const double* ellipses;    ///< [bundle][6][lane]; null for points.
  const Real* amplitudes;    ///< [bundle][layer][lane]
  const Channel* nodes;      ///< Null unless the amplitudes are tapered.
  EarthRotation earth;
};

template <typename Real>
class Bundles {
 public:
  /// In the order of the expansion's members.
  Bundles(const Sources& sources, const Expansion& expansion);
  Bundles(const Bundles&) = delete;
  Bundles& operator=(const Bundles&) = delete;

  const BundleView<Real>& view() const { return view_; }

 private:
  AlignedArray<double> directions_;
  AlignedArray<double> ellipses_;
  AlignedArray<Real> amplitudes_;
  std::vector<Channel> nodes_;
  BundleView<Real> view_;
};

}  // namespace skymodel::cpu
