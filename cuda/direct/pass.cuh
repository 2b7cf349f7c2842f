#pragma once

#include <algorithm>

#include "cuda/direct/kernel.hpp"
#include "cuda/runtime/launch.cuh"

namespace skymodel::cuda {

constexpr int direct_threads = 128;

/// One source's fluxes at one group of channels, times the batch's gain.
template <typename Real, int Channels, int Planes>
struct alignas(16) FluxGroup {
  std::array<std::array<Real, Planes>, Channels> flux;
};

/// As many batches as have their fluxes in the chunk's working space, [batch][source][group].
struct Pass : DirectJob {
  int groups;       ///< In the table. Flat sources need one.
  int columns = 1;  ///< In a tile: a power of two.
};

}  // namespace skymodel::cuda
