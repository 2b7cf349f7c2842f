#pragma once

#include <memory>

namespace skymodel::io {

/// Zeros in a nameless file in TMPDIR, mapped as memory.
std::shared_ptr<void> map_scratch_file(std::size_t bytes);

}  // namespace skymodel::io
