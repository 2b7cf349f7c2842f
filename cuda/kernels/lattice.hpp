#pragma once

#include "core/grid_reach.hpp"
#include "cuda/piece.hpp"

// The grid method's lattice, as its kernels take it. Every pointer is to the card's memory.

namespace skymodel::cuda {

/// A kernel's polynomials.
struct TapsView {
  int width;
  int terms;
  const void* coefficients = nullptr;  ///< [tap][power of t]
};

/// A LatticeAxis, with its taps in the precision of the cells.
struct AxisView {
  double origin;
  double spacing;
  TapsView taps;
};

struct LatticeView {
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
  /// The pairs that are held. A lattice of several layers holds them all.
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
  const Channel* channels = nullptr;  ///< Those in which the sky is dark are all zero.
  const double* curves = nullptr;
  const double* totals = nullptr;
};

/// Sets or adds to the sums of the rows that the lattice reaches.
void enqueue_reading(const Piece& piece, const LatticeView& lattice, const SpectraView& spectra,
                     const Stream& stream);

/// Copies the piece's baselines to its spare ones, making those that the lattice reaches unusable.
void enqueue_striking_off(const Piece& piece, const LatticeView& lattice, const Stream& stream);

struct WeightedView {
  int rows;
  int channel_count;
  const Baseline* baselines;
  const Channel* channels;
  const Complex<double>* values;  ///< [row][channel]
};

/// The transpose of reading, for a lattice in double.
void enqueue_regridding(const WeightedView& samples, const LatticeView& lattice,
                        const Stream& stream);

}  // namespace skymodel::cuda
