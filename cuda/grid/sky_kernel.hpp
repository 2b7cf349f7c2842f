#pragma once

#include "core/methods/grid/gaussian_sky.hpp"
#include "core/sky/pixel_frame.hpp"
#include "cuda/grid/degrid_kernel.hpp"

// The steps between a sky and a pair of planes, around the two sets of FFTs, and their transposes.
// Every pointer is to the GPU's memory.

namespace skymodel::cuda {

/// A PointSky, in one layer.
struct PointsView {
  TapsView taps;  ///< In double.
  const std::uint32_t* row_starts = nullptr;
  const double* across = nullptr;
  const double* down = nullptr;
  const double* depth = nullptr;
  const double* amplitudes = nullptr;
};

/// A GaussianSky, in one layer.
struct GaussiansView {
  static constexpr int tile_width = 32;
  static constexpr int tile_height = 16;

  double cutoff;
  int tiles_across;
  const std::uint32_t* tile_starts = nullptr;
  const std::uint32_t* members = nullptr;
  const WidenedGaussian* sources = nullptr;
  const double* along_x = nullptr;
  const double* along_y = nullptr;
  const double* amplitudes = nullptr;
};

/// A PixelFrame and its corrections.
struct FrameView {
  std::size_t width;
  std::size_t first_x;  ///< Of the image, at the sky's first cell. It may have wrapped below 0.
  double middle_x;
  double middle_y;
  double l;  ///< Of the image's corner.
  double m;
  std::array<double, 2> step_x;
  std::array<double, 2> step_y;
  Tangent tangent;
  double depth_scale;
  int depth_terms;
  const double* depth_powers = nullptr;
  const double* along_x = nullptr;  ///< For each cell of a row of the sky.
  const double* along_y = nullptr;
  /// For each row of the sky. An empty one ends before it starts.
  const PixelSpan* rows = nullptr;
};

/// One Stokes parameter of an image.
struct PixelsView {
  FrameView frame;
  const float* coefficients;  ///< [power of t][y][x]
  std::size_t plane_size;
  int terms;
  double reference_frequency;
  double per_hertz;  ///< Of t.
};

/// One axis of a transform. Its waves run from minus to plus the grid's highest.
struct WavesView {
  int size;
  int sky_half;
  int highest;
  const double* corrections = nullptr;  ///< From the zero wave up.
};

/// Some of the rows, or some of the columns, of a transform.
struct Lines {
  bool in_float;
  WavesView u;
  WavesView v;
  void* between;  ///< [row of the sky][wave along u]
  void* lines = nullptr;
  int first = 0;
  int count = 0;
};

struct PairView {
  double w;
  void* plane;
  void* mirror;  ///< Null if w is 0.
  int rows;
  std::ptrdiff_t row_size;
};

void enqueue_rows_from(const PointsView& points, double w, const Lines& rows, const Stream& stream);
void enqueue_rows_from(const GaussiansView& gaussians, double w, const Lines& rows,
                       const Stream& stream);
void enqueue_rows_from(const PixelsView& pixels, double t, double w, const Lines& rows,
                       const Stream& stream);
void enqueue_rows_to_between(const Lines& rows, const Stream& stream);
void enqueue_columns_from_between(const Lines& columns, const Stream& stream);
void enqueue_columns_to(const PairView& pair, const Lines& columns, const Stream& stream);

// These are in double.
void enqueue_columns_from(const PairView& pair, const Lines& columns, const Stream& stream);
void enqueue_columns_to_between(const Lines& columns, const Stream& stream);
void enqueue_rows_from_between(const Lines& rows, const Stream& stream);
/// Adds to `pixels`, which are [y][x].
void enqueue_rows_to(double* pixels, const FrameView& frame, double w, const Lines& rows,
                     const Stream& stream);

/// Some rows of the sky, summed pixel by pixel for one plane of a chunk.
struct PixelSum {
  Chunk chunk;
  int plane;
  PixelsView pixels;
  const GridReach* reach;
  const Channel* channels;  ///< The observation's. Those in which the image is dark are all zero.
  int first_row = 0;
  int last_row = 0;
};

void enqueue_pixel_sum(const PixelSum& job, const Stream& stream);

}  // namespace skymodel::cuda
