#pragma once

#include <cstddef>
#include <utility>

namespace skymodel {

/// Neighbouring rows or channels.
struct IndexRange {
  std::size_t end() const { return first + count; }
  // Not defaulted, because the files that see casacore are C++17.
  bool operator==(const IndexRange& other) const {
    return first == other.first && count == other.count;
  }
  bool operator<(const IndexRange& other) const {
    return std::pair(first, count) < std::pair(other.first, other.count);
  }

  std::size_t first = 0;
  std::size_t count = 0;
};

}  // namespace skymodel
