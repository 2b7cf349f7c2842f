#pragma once

#include "cuda/grid/sky_kernel.hpp"
#include "cuda/grid/taps.cuh"

namespace skymodel::cuda {

/// A pixel's z in its box.
__device__ inline double depth_of(const FrameView& frame, std::size_t x, std::size_t y) {
  const auto across = static_cast<double>(x);
  const auto up = static_cast<double>(y);
  const double l = frame.l + across * frame.step_x[0] + up * frame.step_y[0];
  const double m = frame.m + across * frame.step_x[1] + up * frame.step_y[1];
  const double square = std::fmin(l * l + m * m, 1.0);
  return frame.tangent.height_of(l, m, -square / (1 + std::sqrt(1 - square)));
}

__device__ inline double flux_of(const PixelsView& pixels, std::size_t x, std::size_t y, double t) {
  const float* const own = pixels.coefficients + y * pixels.frame.width + x;
  double flux = 0;
  for (int power = pixels.terms; power-- > 0;) flux = flux * t + own[power * pixels.plane_size];
  return flux;
}

}  // namespace skymodel::cuda
