#pragma once

#include <array>
#include <complex>
#include <span>

#include "core/methods/engine.hpp"
#include "core/sky/polarisation.hpp"

// G_p M G_q^H along one row, with channels in the vector lanes.

namespace skymodel::cpu {

inline constexpr std::size_t channel_lanes = 16;

/// A 2 x 2 matrix at some neighbouring channels.
template <typename Real>
struct alignas(64) MatrixLanes {
  using Lanes = std::array<Real, channel_lanes>;

  std::array<Lanes, 4> real;
  std::array<Lanes, 4> imag;
};

template <typename Real>
struct RowProduct {
  const MatrixLanes<Real>* p;
  const MatrixLanes<Real>* q;
  /// [element][channel], padded as the matrices are. One element is M as a number.
  const std::complex<Real>* model;
  std::size_t elements;
  std::span<MatrixLanes<Real>> sums;
};

void add_product(const RowProduct<float>& row);
void add_product(const RowProduct<double>& row);

/// Turns a row's matrices into an observation's correlations.
class MatrixCorrelations {
 public:
  /// The matrices are in R and L if the correlations are, and otherwise in X and Y.
  explicit MatrixCorrelations(const Observation& observation);

  /// `scratch` has room for as many numbers as `sums`.
  template <typename Real>
  void store(std::span<const MatrixLanes<Real>> sums, std::complex<Real>* scratch, std::size_t row,
             const Baseline& baseline, const VisibilityBlock& block, Operation operation) const;

 private:
  StokesPlanes elements_;  ///< Each element stands as a plane.
};

inline bool has_circular_feeds(const Observation& observation) {
  const Correlation kind = observation.correlations.front();
  return kind > Correlation::v && kind < Correlation::xx;
}

}  // namespace skymodel::cpu
