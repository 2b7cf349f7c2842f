#pragma once

#include "core/methods/air.hpp"
#include "cuda/runtime/runtime.hpp"

namespace skymodel::cuda {

struct AirJob {
  air::Shape shape;
  const float* now;
  float* next;
};

void enqueue_air_step(const AirJob& job, const Stream& stream);

}  // namespace skymodel::cuda
