#pragma once

#include "core/sky/sources.hpp"
#include "cuda/terms/math.cuh"

// A term's taper, from one part that depends on its source and row and one that depends on its
// channel. A tile stages both in shared memory. Each value includes the batch's dither.

namespace skymodel::cuda {

/// The path difference, in metres.
__device__ inline double path_of(const Baseline& row, const Cosines& to) {
  return std::fma(row.u, to.l, std::fma(row.v, to.m, row.w * to.n_minus_1));
}

__device__ inline double on_axis(const Baseline& row, const std::array<double, 3>& axis) {
  return path_of(row, {axis[0], axis[1], axis[2]});
}

__device__ inline double radius_squared(const Baseline& row, const Ellipse& ellipse) {
  const double along = on_axis(row, ellipse.major);
  const double across = on_axis(row, ellipse.minor);
  return std::fma(along, along, across * across);
}

__device__ inline double sinc(double x) {
  if (x * x < 1e-30) return 1;
  double sine = 0;
  double cosine = 0;
  sin_cos_of_turns(x / 2, sine, cosine);
  return sine / (pi * x);
}

/// For Gaussians, whose exponent is the product of the two parts. The gain cancels in it, and is
/// there to make each batch round both factors afresh.
template <Taper Kind, typename Real>
struct Tapering {
  using OfRow = Real;
  using OfChannel = Real;

  __device__ static OfRow of_row(const Baseline& row, const Source& source, const Batch& batch,
                                 const EarthRotation& /*earth*/) {
    return static_cast<Real>(batch.gain * radius_squared(row, source.ellipse));
  }

  __device__ static OfChannel of_channel(const Channel& channel, const Batch& batch) {
    return static_cast<Real>(-channel.per_metre * channel.per_metre / batch.gain);
  }

  __device__ static Real value(OfRow row, OfChannel channel, const Batch& batch,
                               const double* /*shapelets*/) {
    return power_of_two(std::fma(row, channel, static_cast<Real>(-batch.shift)));
  }
};

template <>
struct Tapering<Taper::general, double> {
  struct OfRow {
    double along;
    double across;
    double path;
    double sweep;
  };
  struct OfChannel {
    double per_metre;
    double width;
    double dither;
  };

  __device__ static OfRow of_row(const Baseline& row, const Source& source, const Batch& /*batch*/,
                                 const EarthRotation& earth) {
    const auto [l, m, n_minus_1] = source.direction;
    return {on_axis(row, source.ellipse.major), on_axis(row, source.ellipse.minor),
            path_of(row, source.direction),
            earth.sweep(row.u, row.v, row.w, row.interval, l, m, n_minus_1)};
  }

  __device__ static OfChannel of_channel(const Channel& channel, const Batch& batch) {
    return {channel.per_metre, channel.width, power_of_two(-batch.shift)};
  }

  __device__ static double value(const OfRow& row, const OfChannel& channel, const Batch& batch,
                                 const double* shapelets) {
    const double smearing =
        channel.dither * sinc(row.path * channel.width) * sinc(row.sweep * channel.per_metre);
    if (batch.shape == ShapeKind::point) return smearing;
    const double along = row.along * channel.per_metre;
    const double across = row.across * channel.per_metre;
    if (batch.shape == ShapeKind::shapelet)
      return smearing * shapelet_profile(shapelets + batch.shapelet, along, across);
    const double square = std::fma(along, along, across * across);
    return smearing * (batch.shape == ShapeKind::gaussian
                           ? power_of_two(-square)
                           : round_profile(batch.shape, std::sqrt(square)));
  }
};

}  // namespace skymodel::cuda
