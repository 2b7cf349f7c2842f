#pragma once

#include "core/sky/sources.hpp"
#include "cuda/streams/chunk.hpp"

namespace skymodel::cuda {

enum class Arithmetic {
  float_stepped,      ///< Needs even spacing within each granule of the chunk's channels.
  float_any_spacing,  ///< A phase in integers for each term.
  all_double,
};

/// A direction in fixed point, with a unit for each cosine, and offset so that none is negative.
struct alignas(16) FixedCosines {
  static constexpr int bits = 62;  ///< Of the largest, without its sign.
  static constexpr std::uint64_t zero = std::uint64_t{1} << bits;

  std::uint64_t l, m, n_minus_1;
};

/// Three numbers, each as a float and what that has rounded away.
struct FloatPairs {
  SKYMODEL_HOST_DEVICE static FloatPairs of(const std::array<double, 3>& values) {
    FloatPairs pairs = {};
    for (int axis = 0; axis < 3; ++axis) {
      pairs.high[axis] = static_cast<float>(values[axis]);
      pairs.low[axis] = static_cast<float>(values[axis] - pairs.high[axis]);
    }
    return pairs;
  }

  std::array<float, 3> high;
  std::array<float, 3> low;
};

/// An Ellipse times the root of its batch's gain, so that each batch rounds it afresh.
struct alignas(16) FloatEllipse {
  FloatPairs major;
  FloatPairs minor;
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
  std::array<StokesParameter, max_planes> stokes;  ///< Of each plane.
  EarthRotation earth;
  const Channel* channels = nullptr;  ///< The chunk's own.
  const Source* sources = nullptr;
  const Brightness* brightness = nullptr;
  const double* terms = nullptr;
  const double* shapelets = nullptr;
  // The sources again, for `float_any_spacing`.
  const FixedCosines* fixed_directions = nullptr;
  const FloatEllipse* float_ellipses = nullptr;
  std::array<double, 3> cosine_units = {};
  BatchRun run = {};
};

void enqueue_direct(const DirectJob& job, Arithmetic arithmetic, const Stream& stream);

}  // namespace skymodel::cuda
