#pragma once

#include "core/sources.hpp"
#include "cuda/piece.hpp"

namespace skymodel::cuda {

enum class Arithmetic {
  float_stepped,      ///< Needs even spacing within each granule of the piece's channels.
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

/// Every pointer is to the card's memory.
struct DirectJob {
  Piece piece;
  const Channel* channels;  ///< The piece's own.
  const Source* sources;
  const Brightness* brightness;
  const double* terms;
  std::array<StokesParameter, max_planes> stokes;  ///< Of each plane.
  Spin spin;
  BatchRun run = {};
};

void enqueue_direct(const DirectJob& job, Arithmetic arithmetic, const Stream& stream);

}  // namespace skymodel::cuda
