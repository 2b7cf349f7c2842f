#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/base/index_range.hpp"

namespace skymodel::io {

/// The rows that a reader has yet to read.
class RowQueue {
 public:
  RowQueue() = default;
  explicit RowQueue(std::size_t rows) : spans_{{0, rows}} {}
  /// They must ascend, and none may be empty.
  explicit RowQueue(std::vector<IndexRange> spans) : spans_(std::move(spans)) {}

  /// Never reaches into a second span. Empty at the end.
  IndexRange take(std::size_t most = SIZE_MAX) {
    if (next_ == spans_.size()) return {};
    IndexRange& span = spans_[next_];
    const IndexRange taken = {span.first, std::min(most, span.count)};
    span = {taken.end(), span.count - taken.count};
    if (span.count == 0) next_ += 1;
    return taken;
  }

 private:
  std::vector<IndexRange> spans_;
  std::size_t next_ = 0;
};

}  // namespace skymodel::io
