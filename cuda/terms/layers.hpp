#pragma once

#include <cstdint>

#include "core/sky/sources.hpp"
#include "cuda/streams/chunk.hpp"

// An expansion as the factored and delay kernels take it. A layer is one plane at one node, and
// they are numbered by plane first.

namespace skymodel::cuda {

struct alignas(16) LayerSource {
  Cosines direction;
  /// Sources that nearly coincide would round alike in float. So each has this extra phase, in
  /// units of 2^-32 turn, and a Gaussian is scaled by 2^-turns. Its amplitudes undo both.
  std::uint32_t dither;
};

/// Every pointer is to the GPU's memory.
struct LayerView {
  int sources;
  int rank;
  int run_channels;
  bool in_float;
  bool smeared;
  EarthRotation earth;
  double unit;  ///< The Jy in an amplitude of 1, which keeps any flux within float's range.
  const LayerSource* members = nullptr;
  const Ellipse* ellipses = nullptr;  ///< Null for points.
  const void* amplitudes = nullptr;   ///< [layer][source], each a Complex of float or double.
  const Channel* nodes = nullptr;
  const double* curves = nullptr;  ///< [node][channel of the run]
};

/// Keeps a launch short enough for a slow GPU that also drives a display.
inline constexpr int sources_per_launch = 1 << 14;

}  // namespace skymodel::cuda
