#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/methods/engine.hpp"
#include "core/methods/imaging.hpp"
#include "core/methods/plan.hpp"
#include "core/sky/image_sky.hpp"

// All that the other folders know of CUDA. A build without nvcc gets these from absent.cpp.

namespace skymodel::cuda {

struct Inventory {
  int gpus = 0;
  std::string why_unavailable = {};  ///< Why there are none.
  bool broken = false;  ///< The machine is meant to have a GPU, so the user should be told.
};

/// Starts no GPU.
Inventory inventory();

/// "NVIDIA H100 80GB HBM3, sm_90, 79.2 GiB"
std::string describe(int gpu);

/// Why cuFFT, which the delay and grid methods need, cannot be loaded. Empty if it can. Starts no
/// GPU.
std::string why_no_cufft();

/// A plan on some GPUs, in ascending order, each of which has just given a known answer by every
/// method in it. Throws a device Error otherwise.
std::unique_ptr<Engine> checked_engine(const Sources& sources, const Plan& plan, double accuracy,
                                       const std::vector<int>& gpus);

/// The same for an image, whose grid is held whole.
std::unique_ptr<Engine> checked_engine(const ImageSky& sky, const GridPlan& plan,
                                       const std::vector<int>& gpus);

/// Throws a device Error unless the GPU's adjoint gives a known answer.
void require_known_image(int gpu);

/// `threads` weigh the samples on the host.
void add_adjoint(const AdjointJob& job, const RowSource& source, int gpu, int threads,
                 Progress& progress);

/// Gives `work` a new cudaStream_t, and waits for what it queues there.
void in_new_stream(int gpu, const std::function<void(void* stream)>& work);

}  // namespace skymodel::cuda
