#pragma once

#include <vector>

#include "core/base/index_range.hpp"
#include "core/telescope/jones.hpp"
#include "cpu/facets/products.hpp"

namespace skymodel::cpu {

/// An antenna at one time.
struct AntennaTime {
  double time;
  std::int32_t antenna;
};

/// All that acts after the sum: an antenna's feed angles, and then the terms that have facets. The
/// product is in R and L if the correlations are, and otherwise in X and Y.
class FacetGains {
 public:
  /// A part of the model lies in one facet of each term.
  using Facets = std::vector<std::size_t>;

  FacetGains(const Observation& observation, const JonesTerms& terms, std::vector<Facets> parts,
             double tolerance);

  /// Fills [antenna and time][part][channel]. `wanted` ascends in time.
  template <typename Real>
  void tabulate(std::span<const AntennaTime> wanted, IndexRange channels, MatrixLanes<Real>* table,
                int threads) const;

 private:
  struct Term {
    std::shared_ptr<const JonesTerm> term;
    bool circular;
    std::vector<std::array<double, 3>> directions;
  };

  template <typename Real>
  void tabulate_time(std::span<const AntennaTime> wanted, IndexRange channels,
                     std::vector<JonesBuffer>& buffers, MatrixLanes<Real>* table) const;

  std::vector<Term> terms_;
  std::vector<Facets> parts_;
  std::vector<double> frequencies_;
  std::vector<Jones> feeds_;  ///< None if all are at their nominal angles.
  bool circular_;
  double tolerance_;
};

}  // namespace skymodel::cpu
