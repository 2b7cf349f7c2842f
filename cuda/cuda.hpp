#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/methods/air.hpp"
#include "core/methods/engine.hpp"
#include "core/methods/grid/imaging.hpp"
#include "core/methods/jones/jones_sum.hpp"
#include "core/methods/plan.hpp"
#include "core/sky/image_sky.hpp"
#include "cuda/speed.hpp"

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

/// "built for CUDA 13.0, with a driver for 13.1"
std::string versions();

/// A plan on some GPUs, in ascending order. Nothing has checked what they compute.
std::unique_ptr<Engine> make_engine(const Sources& sources, const Plan& plan, double accuracy,
                                    const std::vector<int>& gpus);

/// The same for an image, whose grid is held whole.
std::unique_ptr<Engine> make_engine(const ImageSky& sky, const GridPlan& plan,
                                    const std::vector<int>& gpus);

/// For an observation's tables of Jones terms. It too is unchecked.
std::shared_ptr<const JonesSum> make_jones_sum(const Observation& observation,
                                               const std::vector<int>& gpus);

/// A copy of `values` on a GPU. It too is unchecked.
std::unique_ptr<air::Slab> make_air(const air::Shape& shape, std::span<const float> values,
                                    int gpu);

/// Calls `test`, unless one of that name has returned since the GPU last had no plan.
void test_once(int gpu, const std::string& name, const std::function<void()>& test);

/// While the result lives, GPUs keep their streams, cuFFT's plans and their passed tests from one
/// plan to the next. Starts no GPU.
std::shared_ptr<void> keep_gpus_ready();

/// `threads` weigh the samples on the host.
void add_adjoint(const AdjointJob& job, const RowSource& source, int gpu, int threads,
                 Progress& progress);

/// Host memory that GPUs copy to directly. `gpu` is started, and no other. Null without CUDA.
std::shared_ptr<void> pinned_memory(int gpu, std::size_t bytes);

/// Gives `work` a new cudaStream_t, and waits for what it queues there.
void in_new_stream(int gpu, const std::function<void(void* stream)>& work);

}  // namespace skymodel::cuda
