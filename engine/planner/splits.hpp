#pragma once

#include <array>

#include "core/methods/expander.hpp"

// A group costs what its most demanding member needs. These are ways to part the sources so that
// outliers pay for themselves, of which the planner tries each.

namespace skymodel {

/// Two lists that ascend, and are not empty.
using Split = std::array<SourceIndices, 2>;

/// Into the sources near the middle and the far ones, or at a wide gap between clusters.
std::vector<Split> splits_by_position(const Sources& sources, const SourceIndices& members);

/// Into those that need few nodes and those that need many more.
std::vector<Split> splits_by_nodes(const Expander& expander, const SourceIndices& members);

/// Into most of the sources, and Gaussians that are far larger than those.
std::vector<Split> splits_by_size(const Sources& sources, const SourceIndices& members);

/// One list for each ellipse that the members have, or none if there are more than `most`.
std::vector<SourceIndices> by_ellipse(const Sources& sources, const SourceIndices& members,
                                      std::size_t most);

}  // namespace skymodel
