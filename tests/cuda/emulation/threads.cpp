#include "tests/cuda/emulation/threads.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "tests/cuda/emulation/emulation.hpp"
#include "tests/cuda/emulation/fiber.hpp"
#include "tests/cuda/emulation/sanitizer.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace skymodel::cuda {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): launch.cuh declares it so.
double2 shared_arena[emulation::most_shared_bytes / sizeof(double2)];

}  // namespace skymodel::cuda

namespace skymodel::emulation {
namespace {

constexpr int finished = -1;

/// A fiber that runs one GPU thread after another.
struct Thread {
  static void work();

  Fiber fiber{work};
  dim3 index;
  int stopped_at = finished;  ///< The line of the barrier.
  int barriers = 0;
};

const Launch* running = nullptr;
Thread* current = nullptr;

void Thread::work() {
  while (true) {
    running->thread();
    current->stopped_at = finished;
    current->fiber.suspend();
  }
}

dim3 place_of(std::size_t index, dim3 size) {
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

std::size_t volume(dim3 size) {
  return std::size_t{size.x} * size.y * size.z;
}

bool run_block(std::vector<Thread*>& threads, std::mt19937& random) {
  std::memset(cuda::shared_arena, 0xff, running->shared_bytes);
  for (Thread* thread : threads) thread->barriers = 0;
  while (true) {
    // Cheaper than a fresh shuffle, and it still lets any thread come before any other.
    std::ranges::rotate(threads, threads.begin() + static_cast<long>(random() % threads.size()));
    for (Thread* thread : threads) {
      current = thread;
      threadIdx = thread->index;
      thread->fiber.resume();
    }
    const int line = threads.front()->stopped_at;
    if (std::ranges::any_of(threads, [&](Thread* each) { return each->stopped_at != line; })) {
      return false;
    }
    if (line == finished) return true;
  }
}

}  // namespace

bool run(const Launch& launch, std::mt19937& random) {
  static std::vector<std::unique_ptr<Thread>> pool;
  running = &launch;
  gridDim = launch.blocks;
  blockDim = launch.threads;
  std::vector<Thread*> threads(volume(launch.threads));
  while (pool.size() < threads.size()) pool.push_back(std::make_unique<Thread>());
  for (std::size_t index = 0; index < threads.size(); ++index) {
    threads[index] = pool[index].get();
    threads[index]->index = place_of(index, launch.threads);
  }
  std::vector<std::size_t> blocks(volume(launch.blocks));
  std::iota(blocks.begin(), blocks.end(), 0);
  std::ranges::shuffle(blocks, random);
  std::ranges::shuffle(threads, random);

  ASAN_POISON_MEMORY_REGION(cuda::shared_arena, most_shared_bytes);
  ASAN_UNPOISON_MEMORY_REGION(cuda::shared_arena, launch.shared_bytes);
  for (const std::size_t block : blocks) {
    blockIdx = place_of(block, launch.blocks);
    if (run_block(threads, random)) continue;
    pool.clear();  // Some are stuck in the middle of the kernel.
    return false;
  }
  return true;
}

int running_gpu() {
  return running->gpu;
}

}  // namespace skymodel::emulation

void __syncthreads(int line) {  // NOLINT(bugprone-reserved-identifier)
  using namespace skymodel::emulation;
  if (current->barriers++ % 2 == machine.skipped_barrier) return;
  current->stopped_at = line;
  current->fiber.suspend();
}

int __syncthreads_or(int vote) {  // NOLINT(bugprone-reserved-identifier)
  static int votes = 0;
  votes = 0;
  __syncthreads();
  votes |= vote;
  __syncthreads();
  const int result = votes;
  __syncthreads();
  return result;
}
