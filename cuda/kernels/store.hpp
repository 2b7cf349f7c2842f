#pragma once

#include "core/polarisation.hpp"
#include "cuda/piece.hpp"

namespace skymodel::cuda {

struct StoreJob {
  Piece piece;
  SampleView samples;
  const Mix* mixes;
  int products;
  Operation operation;
};

/// Turns a piece's sums into correlations, and puts them into its samples.
void enqueue_store(const StoreJob& job, const Stream& stream);

}  // namespace skymodel::cuda
