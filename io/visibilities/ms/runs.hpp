#pragma once

#include <span>

#include "io/visibilities/ms/table.hpp"

namespace skymodel::io::ms {

/// Cuts a block's rows into runs that are adjacent in the table and agree in `test(index)`, and
/// calls `visit(index, range, passed)` with the first index of each.
template <typename Test, typename Visit>
void in_runs(std::span<const std::size_t> rows, Test test, Visit visit) {
  std::size_t start = 0;
  bool passed = false;
  for (std::size_t index = 0; index <= rows.size(); ++index) {
    const bool passes = index < rows.size() && test(index);
    if (index > 0 &&
        (index == rows.size() || passes != passed || rows[index] != rows[index - 1] + 1)) {
      visit(start, IndexRange{rows[start], index - start}, passed);
      start = index;
    }
    passed = passes;
  }
}

}  // namespace skymodel::io::ms
