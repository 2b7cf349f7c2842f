#pragma once

#include <cstdint>
#include <vector>

#include "core/allowance.hpp"
#include "core/channel_runs.hpp"
#include "core/row_limits.hpp"

// The methods that do not visit every term need a source's amplitude to be the same at every
// channel. A smooth amplitude is a short sum of fixed curves: its values at a few frequencies, the
// nodes, each times the polynomial that is 1 at that node and 0 at the others. So each node makes a
// layer of flat sources, and the layers share their phases.

namespace skymodel {

using Members = std::vector<std::uint32_t>;  ///< Indices into Sources.

/// Time smearing is expanded as far as this many turns in an interval: the sinc's second zero.
inline constexpr double most_swept_turns = 2;

/// Sources of one shape whose amplitudes, tapers included, are fixed by the same nodes.
struct Expansion {
  int rank() const { return static_cast<int>(nodes.size()); }

  bool accepts(const Baseline& row) const { return limits.admit(row); }

  /// The curve of each node, as [node][channel].
  std::vector<double> curves(const Sources& sources) const;

  ChannelRun run = {};
  Members members = {};
  ShapeKind shape = ShapeKind::point;
  bool tapered = false;      ///< The amplitudes depend on the row.
  bool logarithmic = false;  ///< The curves are polynomials in the logarithm of frequency.
  std::vector<Channel> nodes = {};
  double sum = 0;  ///< Of the members' greatest fluxes.
  RowLimits limits = {};
};

/// A model on one run of channels. Sources that are dark there are in neither part.
struct Expansions {
  /// A quarter of the allowance goes on the nodes and a quarter on uneven channels.
  Expansions(const Sources& sources, const ChannelRun& run, const Allowance& allowance);

  std::vector<Expansion> groups;
  Members rest;  ///< Those that only the direct sum can take.
};

}  // namespace skymodel
