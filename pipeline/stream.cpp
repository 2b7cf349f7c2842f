#include "pipeline/stream.hpp"

#include <array>

#include <omp.h>

#include "core/base/threads.hpp"

namespace skymodel::io {

namespace {

/// Idle OpenMP threads spin for milliseconds, on cores that the reader and the writer need.
template <typename Result>
Result wait_for(std::future<Result>& task) {
  if (task.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
    omp_pause_resource(omp_pause_soft, omp_get_initial_device());
  }
  return task.get();
}

}  // namespace

void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink,
            const std::function<void()>& on_failure) {
  std::array<Block, blocks_in_flight> blocks;
  const auto block_for = [&](std::size_t step) -> Block& { return blocks[step % blocks.size()]; };
  const auto start_reading = [&](std::size_t step) {
    return in_background([&, step] { return source.read(block_for(step)); });
  };

  // Declared after the blocks: if anything throws, these wait for their threads first.
  std::future<bool> reading = start_reading(0);
  std::future<void> writing;
  try {
    for (std::size_t step = 0; wait_for(reading); ++step) {
      reading = start_reading(step + 1);
      compute(block_for(step));
      if (writing.valid()) wait_for(writing);
      writing = in_background([&, step] { sink.write(block_for(step)); });
    }
    if (writing.valid()) wait_for(writing);
    sink.flush();
  } catch (...) {
    if (on_failure) on_failure();
    throw;
  }
}

}  // namespace skymodel::io
