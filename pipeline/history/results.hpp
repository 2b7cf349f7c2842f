#pragma once

#include "pipeline/history/history.hpp"

// Whether some data already hold a job's result, by their history. `wanted` are the job's entries.

namespace skymodel::io {

using History = std::vector<HistoryEntry>;

/// Whether the entries for the selected data are those of `before`, and then `wanted`.
bool is_result(const History& history, History before, const History& wanted,
               const Selection& selection);

/// Whether the subtraction or addition was done to the data, and nothing has undone it since.
bool still_holds(const History& history, const History& wanted, const Selection& selection);

/// Throws if a division that would get these lines has been done to the selected data.
void check_division(const std::vector<std::string>& lines, const Selection& selection);

}  // namespace skymodel::io
