#pragma once

#include "core/base/index_range.hpp"
#include "core/methods/correlations.hpp"

namespace skymodel::cpu {

/// One row's sums, at some channels of a block.
template <typename Real>
struct RowSums {
  std::size_t row;
  Baseline baseline;
  IndexRange channels;
  const Real* planes;  ///< [Stokes plane][channel][real, imaginary]
  std::size_t plane_stride;
};

/// Turns a row's sums into correlations, and puts them into its samples. Every method ends here.
template <typename Real>
void store_correlations(const CorrelationStage& stage, const RowSums<Real>& sums,
                        const VisibilityBlock& block, Operation operation);

}  // namespace skymodel::cpu
