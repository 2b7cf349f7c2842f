#pragma once

#include <compare>
#include <cstddef>

namespace skymodel {

/// Neighbouring rows or channels.
struct IndexRange {
  std::size_t end() const { return first + count; }
  auto operator<=>(const IndexRange&) const = default;

  std::size_t first = 0;
  std::size_t count = 0;
};

}  // namespace skymodel
