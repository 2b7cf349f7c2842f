#pragma once

#include <functional>

#include "core/base/communicator.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// Passes every block from `source` through `compute` to `sink`. While one is computed on the
/// calling thread, the next is read and the last is written.
void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink,
            Communicator& comm = alone());

}  // namespace skymodel::io
