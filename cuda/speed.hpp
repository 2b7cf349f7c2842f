#pragma once

#include <compare>

namespace skymodel::cuda {

/// What sets a GPU's pace. The defaults are an H100's.
struct Speed {
  auto operator<=>(const Speed&) const = default;

  /// How many instructions in float take as long as one in double.
  double double_cost() const { return static_cast<double>(float_lanes) / double_lanes; }

  int multiprocessors = 132;
  /// The multiply-adds that each starts in a cycle.
  int float_lanes = 128;
  int double_lanes = 64;
};

/// Starts no GPU.
Speed speed_of(int gpu);

}  // namespace skymodel::cuda
