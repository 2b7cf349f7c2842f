#pragma once

#include "core/methods/correlations.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

struct StoreJob {
  Chunk chunk;
  SampleView samples;
  CorrelationStage stage;
  int correlations;
  Operation operation;
  bool antennas_differ;
};

/// Turns a chunk's sums into correlations, and puts them into its samples.
void enqueue_store(const StoreJob& job, const Stream& stream);

}  // namespace skymodel::cuda
