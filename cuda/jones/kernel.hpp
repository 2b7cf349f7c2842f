#pragma once

#include "core/methods/jones/jones_sum.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

/// A batch and its task. Every pointer is to the GPU's memory, and the chunk's channels are counted
/// from the task's first.
template <typename Real>
struct JonesJob {
  JonesBatch<Real> batch;
  std::array<StokesParameter, max_planes> stokes;  ///< Of each plane.
  const std::uint32_t* places = nullptr;           ///< Of each antenna, among the batch's.
  const Real* weights = nullptr;  ///< [channel][node]. Null if the nodes are the channels.
  double first_per_metre = 0;     ///< Of even channels, if there are weights.
  double step = 0;
  Chunk chunk = {};
};

/// The channels of a thread block that interpolates between nodes.
template <typename Real>
inline constexpr int interpolated_tile = sizeof(Real) == sizeof(float) ? 32 : 16;

template <typename Real>
void enqueue_jones(const JonesJob<Real>& job, const Stream& stream);

}  // namespace skymodel::cuda
