#pragma once

#include "core/sky/sources.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

enum class Arithmetic {
  float_stepped,      ///< Needs even spacing within each granule of the chunk's channels.
  float_any_spacing,  ///< Four operations in double for each term.
  all_double,
};

/// Neighbouring batches that one kernel can take.
struct BatchRun {
  const Batch* batches = nullptr;
  int count = 0;
  Taper taper = Taper::none;
  bool flat = true;
};

/// Every pointer is to the GPU's memory.
struct DirectJob {
  Chunk chunk;
  const Channel* channels;  ///< The chunk's own.
  const Source* sources;
  const Brightness* brightness;
  const double* terms;
  std::array<StokesParameter, max_planes> stokes;  ///< Of each plane.
  EarthRotation earth;
  BatchRun run = {};
};

void enqueue_direct(const DirectJob& job, Arithmetic arithmetic, const Stream& stream);

}  // namespace skymodel::cuda
