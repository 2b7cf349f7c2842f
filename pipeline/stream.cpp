#include "pipeline/stream.hpp"

#include <array>
#include <future>

namespace skymodel::io {

void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink) {
  std::array<Block, blocks_in_flight> blocks;
  const auto block_for = [&](std::size_t step) -> Block& { return blocks[step % blocks.size()]; };
  const auto start_reading = [&](std::size_t step) {
    return std::async(std::launch::async, [&, step] { return source.read(block_for(step)); });
  };

  // Declared after the blocks: if anything throws, these wait for their threads first.
  std::future<bool> reading = start_reading(0);
  std::future<void> writing;
  for (std::size_t step = 0; reading.get(); ++step) {
    reading = start_reading(step + 1);
    compute(block_for(step));
    if (writing.valid()) writing.get();
    writing = std::async(std::launch::async, [&, step] { sink.write(block_for(step)); });
  }
  if (writing.valid()) writing.get();
}

}  // namespace skymodel::io
