#pragma once

#include <cstdint>
#include <vector>

#include "core/methods/channel_runs.hpp"
#include "core/methods/chebyshev.hpp"
#include "core/methods/error_budget.hpp"
#include "core/methods/row_limits.hpp"

// The methods that do not visit every term need a source's amplitude to be the same at every
// channel. A smooth amplitude is a short sum of fixed curves: its values at a few frequencies, the
// nodes, each times the polynomial that is 1 at that node and 0 at the others. So each node makes a
// layer of flat sources, and the layers share their phases.

namespace skymodel {

/// Time smearing is expanded as far as this many turns in an interval: the sinc's second zero.
inline constexpr double most_swept_turns = 2;

/// Maps -1 to 1 on to a run's frequencies, or their logarithms.
class RunAxis {
 public:
  RunAxis(const Sources& sources, const ChannelRun& run, bool logarithmic);

  double place_of(const Channel& channel) const {
    return half_ == 0 ? 0 : (coordinate(channel) - middle_) / half_;
  }

  std::vector<Channel> channels_at(const Chebyshev& chebyshev) const;

 private:
  double coordinate(const Channel& channel) const {
    return logarithmic_ ? channel.log_frequency : channel.frequency;
  }

  bool logarithmic_;
  double width_;
  double middle_ = 0;
  double half_ = 0;
};

/// How layers make up the planes at some neighbouring channels. Layers are numbered by plane first.
struct Layering {
  std::size_t first_channel = 0;
  std::size_t channels = 0;
  int rank = 0;
  std::size_t sources = 0;
  std::vector<double> curves = {};  ///< [node][channel]
  std::vector<double> totals = {};  ///< Each layer's flux, which is what a row of no length sees.
};

struct Expansion;

/// The amplitudes of an expansion: each member's flux in each layer, before any taper.
struct LayerFluxes {
  LayerFluxes(const Sources& sources, const Expansion& expansion);

  double at(std::size_t layer, std::size_t member) const {
    return values[layer * members + member];
  }

  std::size_t members;
  std::vector<double> values;  ///< [layer][member]
  std::vector<double> totals;  ///< Of each layer.
};

/// Sources whose amplitudes, tapers included, are fixed by the same nodes.
struct Expansion {
  int rank() const { return static_cast<int>(nodes.size()); }

  /// The curve of each node, as [node][channel].
  std::vector<double> curves(const Sources& sources) const;

  Layering layering(const Sources& sources, const LayerFluxes& fluxes) const;

  /// With only the nodes that the spectra need, for a method that applies the tapers itself.
  Expansion untapered(const Sources& sources) const;

  ChannelRun run = {};
  SourceIndices members = {};
  ShapeKind shape = ShapeKind::point;  ///< Gaussian if any member is.
  bool tapered = false;                ///< The amplitudes depend on the row.
  bool logarithmic = false;         ///< The curves are polynomials in the logarithm of frequency.
  std::vector<Channel> nodes = {};  ///< None if the tapers would need too many.
  int untapered_rank = 0;
  double sum = 0;  ///< Of the members' greatest fluxes.
  RowLimits limits = {};
  /// If the channels' widths differ enough to matter, the nodes are repeated at a second width.
  int widths = 1;
  /// The longest path for which the first width alone would do, and that for which `widths` do.
  /// `limits` include the second.
  double longest_path_for_one_width = INFINITY;
  double longest_path_for_widths = INFINITY;
};

}  // namespace skymodel
