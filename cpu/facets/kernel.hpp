#pragma once

#include <cstddef>

#include "core/base/index_range.hpp"
#include "core/methods/engine.hpp"

namespace skymodel::cpu {

inline constexpr std::size_t most_facet_sources = 1024;
inline constexpr std::size_t most_node_pairs = 64;
inline constexpr std::size_t channels_in_a_group = 8;

/// Frequencies that lie in pairs about the middle of the band, and a facet's fluxes at them.
/// Without `curves` they are evenly spaced channels, and the pairs lie about the middle of each
/// group.
struct NodeView {
  /// From the middle of the band to its edge, a source's phase may turn this far from the centre's.
  float most_turns;
  std::size_t pairs;
  const float* places;  ///< Of each pair's upper node, with the edge at 1.
  const float* fluxes;  ///< [group][pair][upper, lower][source]
  const float* curves;  ///< [pair][upper, lower][channel]
};

/// Sources and channels are padded to whole packs, and channels by one pack more.
struct FacetView {
  std::size_t sources;
  const double* offsets;  ///< From the centre, as [l, m, n][source].
  /// The band, in wavelengths per metre.
  double middle;
  double half_width;
  double step;  ///< From one channel to the next, with the edge at 1. Zero if they are uneven.
  std::size_t channels;
  const NodeView* nodes;  ///< From the fewest to the most.
  std::size_t node_sets;
};

/// Writes some channels, and may write the rest of their last pack, without the phase of the
/// facet's centre. False if the row is too long for any of the nodes.
using FacetKernel = bool(const FacetView&, const Baseline&, IndexRange channels, float* spectrum);

}  // namespace skymodel::cpu
