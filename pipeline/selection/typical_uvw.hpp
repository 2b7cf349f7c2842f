#pragma once

#include "pipeline/selection/selection.hpp"

namespace skymodel::io {

/// Judges a row by its number in the file.
using RowFilter = std::function<bool(std::size_t)>;

/// Surveys the file for a fair sample of the selected rows, for Options::typical_uvw. With
/// `extremes` it adds those that lie furthest out along each axis and each diagonal, so that a grid
/// which reaches the sample hardly misses a row.
std::vector<std::array<double, 3>> typical_uvw(const Selection& selection, bool extremes,
                                               const RowFilter& wanted = {});

}  // namespace skymodel::io
