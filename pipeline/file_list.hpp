#pragma once

#include "pipeline/files.hpp"

namespace skymodel::io {

struct ListSummary {
  /// The fit is that of all the data together. It names no output and no column.
  Summary total = {};
  std::vector<Summary> files = {};  ///< In the order of the inputs.
};

/// Hears of each output as it appears, on the rank that wrote it.
using OnWritten = std::function<void(const Summary&)>;

/// Applies the models to several files, each of which goes whole to one rank. All are checked and
/// planned before any is written. Only the root gets the summary.
ListSummary apply_to_list(Operation operation, const Paths& inputs, const Paths& models,
                          const FileOptions& options, Ranks& ranks, const OnWritten& on_written);

}  // namespace skymodel::io
