#pragma once

#include <functional>

#include "core/team.hpp"
#include "io/visibility_file.hpp"

namespace skymodel::io {

/// Passes every block from `source` through `compute` to `sink`. While one is computed on the
/// calling thread, the next is read and the last is written.
void stream(BlockSource& source, const std::function<void(Block&)>& compute, BlockSink& sink,
            Team& team = alone());

}  // namespace skymodel::io
