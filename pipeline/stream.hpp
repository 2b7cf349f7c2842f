#pragma once

#include <functional>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// A light load takes about as long to compute on one thread as to read and write. Its blocks get a
/// team only while they queue for it, since that competes with the reader and the writer for cores.
enum class Load { light, heavy };

/// For a pass that only reads.
class NoOutput : public BlockSink {
 public:
  void write(const Block& /*block*/) override {}
  void finish() override {}
};

/// Passes every block from `source` through `compute` to `sink`. While one is computed on the
/// calling thread, the next is read and the last is written. `on_failure` is called while an
/// exception is being handled, before the wait for the reader and the writer. Any `start` sees
/// each block before the last one is computed, for which one more block is held.
void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink,
            const std::function<void()>& on_failure = {}, Load load = Load::heavy,
            const std::function<void(Block&)>& start = {});

}  // namespace skymodel::io
