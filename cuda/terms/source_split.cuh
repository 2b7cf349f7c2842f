#pragma once

#include <algorithm>

#include "cuda/runtime/launch.cuh"
#include "cuda/terms/layers.cuh"

// A launch with too few tiles to fill the GPU splits each tile's sources among several thread
// blocks. Each part has sums of its own, and they are added in order, so that results repeat.

namespace skymodel::cuda {

/// How many parts fill the GPU, if a multiprocessor holds `resident` of the launch's blocks.
inline int parts_to_fill(const Chunk& chunk, unsigned tiles, int resident, int sources) {
  // Fewer sources would not repay writing and reading a part's sums.
  constexpr int least_sources = 64;
  constexpr int most_parts = 256;
  const auto wanted =
      static_cast<int>(blocks_for(chunk.multiprocessors * resident, static_cast<int>(tiles)));
  return std::clamp(std::min(wanted, sources / least_sources), 1,
                    std::min(chunk.room_for_parts, most_parts));
}

/// Where a part starts among `count` items. None is empty unless there are more parts than items.
__device__ inline int start_of_part(int part, int parts, int count) {
  return static_cast<int>(std::int64_t{count} * part / parts);
}

struct PartialSums {
  Chunk chunk;
  int parts;
};

constexpr int adding_threads = 256;

static __global__ void __launch_bounds__(adding_threads) add_parts(const PartialSums job) {
  const Chunk& chunk = job.chunk;
  const int plane = global_thread() % chunk.planes;
  const int channel = global_thread() / chunk.planes % chunk.channels;
  const int row = global_thread() / chunk.planes / chunk.channels;
  if (row >= chunk.rows || !chunk.wants(row, chunk.baselines[row])) return;
  Complex<double> total = {};
  for (int part = 0; part < job.parts; ++part) {
    contribute(total, chunk.sum(row, channel, plane, part), true);
  }
  chunk.sum(row, channel, plane) = total;
}

inline void enqueue_adding_parts(const Chunk& chunk, int parts, const Stream& stream) {
  if (parts == 1) return;
  launch("the launch of add_parts", add_parts,
         {blocks_for(chunk.rows * chunk.channels * chunk.planes, adding_threads), adding_threads},
         PartialSums{chunk, parts}, stream);
}

}  // namespace skymodel::cuda
