#pragma once

#include <complex>
#include <memory>
#include <vector>

#include "core/base/aligned_array.hpp"
#include "core/base/index_range.hpp"
#include "core/methods/chebyshev.hpp"
#include "core/sky/sources.hpp"
#include "cpu/isa.hpp"

// A facet is small, so once the phase of its centre is taken out, its visibility turns slowly
// across the band. It is then summed at a few frequencies, the nodes, and interpolated to the
// channels. The longer the baseline, the more nodes it needs.

namespace skymodel::cpu {

/// The sets of nodes that all the facets of an observation choose from.
class BandNodes {
 public:
  struct Set {
    std::vector<float> places = {};  ///< These two are as in NodeView.
    std::vector<float> curves = {};
    std::size_t nodes = 0;
    double cost = 0;                        ///< That of one pair with its own sine and cosine is 1.
    std::vector<double> from_samples = {};  ///< [node][sample]: what gives a spectrum at the nodes.
  };

  /// Spectra are evaluated at so many Chebyshev points.
  static constexpr int samples = 12;

  explicit BandNodes(const std::vector<double>& frequencies);

  Chebyshev sampling{samples};
  double middle;  ///< In Hz.
  double half_width;
  double step = 0;  ///< As in FacetView.
  std::size_t channels;
  std::vector<double> per_metre;  ///< Of each channel, padded as in FacetView.
  std::vector<Set> sets;          ///< From the fewest nodes to the most.

 private:
  Set chebyshev_set(std::size_t pairs, std::span<const double> places) const;
  Set channel_set(double first) const;
  void add_pair(Set& set, double middle_place, double offset) const;
};

/// Stokes I of one facet's points, in float.
class NodeSum {
 public:
  struct Limits {
    double accuracy;
    double seconds_per_row;  ///< On one nominal core. Slower rows are left to another method.
    std::size_t memory;
  };

  /// Null unless the sources are unpolarised points with smooth spectra, which float can sum.
  static std::unique_ptr<const NodeSum> if_it_serves(const Sources& sources,
                                                     const std::shared_ptr<const BandNodes>& band,
                                                     const Limits& limits, const Isa& isa);

  NodeSum(const Sources& sources, std::shared_ptr<const BandNodes> band, const Isa& isa);

  /// May write whole packs. False if the row is too long.
  bool sum(const Baseline& row, IndexRange channels, std::complex<float>* spectrum) const;

  std::size_t sources() const { return sources_; }

 private:
  void add_nodes(const BandNodes::Set& set, double most_turns, std::span<const double> sampled);

  std::shared_ptr<const BandNodes> band_;
  Isa isa_;
  std::size_t sources_;
  std::size_t padded_;
  Cosines centre_;
  AlignedArray<double> offsets_;
  std::vector<AlignedArray<float>> fluxes_;
  std::vector<NodeView> nodes_;
};

}  // namespace skymodel::cpu
