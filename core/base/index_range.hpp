#pragma once

#include <cstddef>

namespace skymodel {

/// Neighbouring rows or channels.
struct IndexRange {
  std::size_t end() const { return first + count; }

  std::size_t first = 0;
  std::size_t count = 0;
};

}  // namespace skymodel
