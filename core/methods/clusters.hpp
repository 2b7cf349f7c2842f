#pragma once

#include <functional>

#include "core/methods/plan.hpp"

namespace skymodel {

/// Sorts some members into clusters of up to `size` that are compact on the sky, so that each
/// covers few of a row's delay cells. Each cluster starts on a multiple of `granule`.
ClusterOrder compact_clusters(const SourceIndices& members,
                              const std::function<Cosines(std::uint32_t)>& direction_of,
                              std::size_t size, std::size_t granule);

}  // namespace skymodel
