#pragma once

#include "core/methods/spreading_kernel.hpp"
#include "cuda/terms/layers.hpp"

namespace skymodel::cuda {

/// Sources are spread in integers, this many at a time. Each such batch has its own unit, the
/// quantum, in which its amplitudes are given.
inline constexpr int sources_per_delay_batch = 1024;
static_assert(sources_per_launch % sources_per_delay_batch == 0);

SKYMODEL_HOST_DEVICE inline int delay_batches(int sources) {
  return (sources - 1) / sources_per_delay_batch + 1;
}

/// A Comb of one length, for every row.
struct CombView {
  double cell_metres;
  int taps;  ///< Zero if the channels are even, and there is no comb.
  const double* corrections = nullptr;
  const double* offsets = nullptr;  ///< Of each channel from the carrier, in wavelengths a metre.
  const std::int32_t* first_taps = nullptr;
  const void* weights = nullptr;  ///< [tap][channel], in float or double as the layers are.
};

/// The periodic axis of delay. Pointers are to the GPU's memory.
struct DelayView {
  std::size_t first_channel;  ///< The run's, in the observation.
  int carrier_channel;        ///< Of the run.
  int cells;
  double carrier;  ///< In wavelengths a metre.
  double step;
  Cosines centre;  ///< Of a box that holds the sources' directions.
  Cosines half_size;
  int wing;                   ///< The taps on each side of the middle one.
  const double* quanta;       ///< [layer][batch], in the layers' unit.
  const double* totals;       ///< Each layer's flux.
  const double* corrections;  ///< For each channel of the run.
  CombView comb;
};

/// Some of a chunk's grids, which are numbered by row, then by layer, and then by part.
struct DelayJob {
  Chunk chunk;
  LayerView layers;
  int parts;  ///< Of the batches. Each has a grid of its own.
  int first_grid;
  int grid_count;  ///< They start the chunk's working space.
};

/// How many parts fill the GPU.
int delay_parts(const Chunk& chunk, const LayerView& layers);

/// Sets the grids.
void enqueue_spreading(const DelayJob& job, const DelayView& axis, const SpreadingKernel& kernel,
                       const Stream& stream);

/// Turns the transformed grids into the chunk's sums.
void enqueue_weighing(const DelayJob& job, const DelayView& axis, const Stream& stream);

}  // namespace skymodel::cuda
