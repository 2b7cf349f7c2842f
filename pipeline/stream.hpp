#pragma once

#include <functional>

#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// Passes every block from `source` through `compute` to `sink`. While one is computed on the
/// calling thread, the next is read and the last is written. `on_failure` is called while an
/// exception is being handled, before the wait for the reader and the writer.
void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink,
            const std::function<void()>& on_failure = {});

}  // namespace skymodel::io
