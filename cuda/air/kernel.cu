#include "cuda/air/kernel.hpp"
#include "cuda/runtime/launch.cuh"

namespace skymodel::cuda {
namespace {

constexpr int air_threads = 256;

/// A thread takes one cell, and a warp's cells lie side by side in memory.
__global__ void __launch_bounds__(air_threads, 1) step_air(const AirJob job) {
  const int x = global_thread() % job.shape.columns;
  const int y = static_cast<int>(blockIdx.y);
  const int z = global_thread() / job.shape.columns;
  if (z >= job.shape.layers) return;
  const std::ptrdiff_t cell = job.shape.index(0, x, y, z);
  air::step_cell(job.now + cell, job.shape.offsets(x, y, z), job.next + cell);
}

}  // namespace

void enqueue_air_step(const AirJob& job, const Stream& stream) {
  const dim3 blocks(blocks_for(job.shape.columns * job.shape.layers, air_threads), job.shape.rows);
  launch("the launch of step_air", step_air, {blocks, air_threads}, job, stream);
}

}  // namespace skymodel::cuda
