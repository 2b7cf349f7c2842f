#pragma once

#include <span>

#include "cpu/fft.hpp"
#include "cpu/isa.hpp"

namespace skymodel::cpu {

/// Takes a row's grid of delays to uneven channels, through the shortest comb that serves the row.
template <typename Real>
class CombTransform {
 public:
  /// The grids have `cells`, and are periodic.
  CombTransform(Comb comb, std::size_t cells, std::span<const Channel> channels,
                const Kernels<Real>& kernels);

  std::size_t scratch_size() const { return 4 * cells_ + 2 * offsets_.size(); }

  /// One layer's spectrum, which is in `scratch`. It lacks the phase of the row's middle cell.
  const Real* at_channels(const Baseline& row, const Real* grid, Real* scratch) const;
  /// Gives a spectrum that phase.
  void turn(const Baseline& row, Real* spectrum) const;

 private:
  /// The tables for one length of comb.
  struct Length {
    Fft<Real> fft;
    std::vector<Real> corrections;  ///< From the middle cell outwards.
    std::vector<std::uint32_t> first_taps;
    AlignedArray<Real> weights;
  };

  Length tables_for(std::size_t cells, std::span<const Channel> channels) const;
  double middle_cell(const Baseline& row) const {
    return std::round(comb_.box.centre_path(row) / comb_.cell_metres);
  }

  Comb comb_;
  std::size_t cells_;
  std::size_t channels_;
  int taps_;
  const Kernels<Real>& kernels_;
  std::vector<double> offsets_;  ///< Of the channels from the carrier, padded.
  std::vector<Length> lengths_;
};

}  // namespace skymodel::cpu
