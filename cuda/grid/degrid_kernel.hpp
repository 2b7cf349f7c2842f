#pragma once

#include "core/methods/grid/grid_reach.hpp"
#include "cuda/streams/chunk.hpp"

// The grid method's grid, as its kernels take it. Every pointer is to the GPU's memory.

namespace skymodel::cuda {

/// A kernel's polynomials.
struct TapsView {
  int width;
  int terms;
  const void* coefficients = nullptr;  ///< [tap][power of t]
};

/// A GridAxis, with its taps in the precision of the cells.
struct AxisView {
  double origin;
  double spacing;
  TapsView taps;
};

struct UvwGridView {
  /// The cell that starts a plane, or a negative number if the plane is not held.
  SKYMODEL_HOST_DEVICE std::ptrdiff_t start_of(int layer, int plane) const {
    const int opposite = planes - 1 - plane;
    const int pair = (plane < opposite ? plane : opposite) - first_pair;
    if (pair < 0 || pair >= room) return -1;
    return plane_cells * (layer * planes + 2 * pair + (plane > opposite ? 1 : 0));
  }

  AxisView u;
  AxisView v;
  AxisView w;
  bool in_float;
  std::ptrdiff_t row_size;
  std::ptrdiff_t plane_cells;
  int planes;
  /// The pairs that are held. A grid of several layers holds them all.
  int first_pair;
  int room;
  const GridReach* reach = nullptr;
  void* cells = nullptr;
};

/// A Layering, and the envelope that multiplies it.
struct SpectraView {
  std::size_t first_channel;  ///< Of the observation.
  int channel_count;
  int rank;
  Ellipse envelope;
  double envelope_power;              ///< -1 for that of a GaussianKernel, which is to be undone.
  const Channel* channels = nullptr;  ///< Those in which the sky is dark are all zero.
  const double* curves = nullptr;
  const double* totals = nullptr;
};

/// Sets or adds to the sums of the rows that the grid reaches.
void enqueue_degridding(const Chunk& chunk, const UvwGridView& grid, const SpectraView& spectra,
                        const Stream& stream);

/// Sets the chunk's row flags to whether the grid reaches each row.
void enqueue_masking(const Chunk& chunk, const UvwGridView& grid, const Stream& stream);

struct WeightedView {
  int rows;
  int channel_count;
  const Baseline* baselines;
  const Channel* channels;
  const Complex<double>* values;  ///< [row][channel]
};

/// The transpose of reading, for a grid in double.
void enqueue_gridding(const WeightedView& samples, const UvwGridView& grid, const Stream& stream);

}  // namespace skymodel::cuda
