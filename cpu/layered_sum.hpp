#pragma once

#include <functional>
#include <span>

#include "cpu/isa.hpp"
#include "cpu/work.hpp"

namespace skymodel::cpu {

/// What the factored, delay and grid methods share: each finds a row's planes at every channel of
/// one run, and rows are shared among threads. A block must have just that run's channels.
template <typename Real>
class LayeredSum : public RowSum {
 public:
  void take(Work& work) const override;

 protected:
  /// Writes one row of a tile as [plane][padded channel], with one thread's memory. It is given
  /// each row in turn. A tile has at most `tile_rows_`, and none without a length.
  using Worker =
      std::function<void(std::span<const Baseline> tile, std::size_t index, Real* planes)>;

  LayeredSum(const StokesPlanes& planes, const Layering& layering, const Cores& cores,
             const RowLimits& limits = {});

  virtual Worker make_worker() const = 0;

  virtual bool accepts(const Baseline& row) const { return limits_.admit(row); }

  /// Puts the accepted rows in the order in which they are fastest.
  virtual void sort(const VisibilityBlock& /*block*/, std::span<std::size_t> /*rows*/) const {}

  /// Adds `count` channels of a layer to its plane, from `first` on.
  void weigh(int layer, std::size_t first, std::size_t count, const Real* values,
             Real* planes) const;

  std::size_t channels_;
  int rank_;
  int layers_;
  const Kernels<Real>& kernels_;
  std::size_t padded_channels_;
  std::size_t tile_rows_ = 16;
  int threads_;
  std::vector<Real> weights_;  ///< [node][channel][2]: each node's curve, twice.

 private:
  StokesPlanes planes_;
  std::size_t sources_;
  RowLimits limits_;
  /// The planes of a row with no baseline: autocorrelations must stay exactly real.
  std::vector<Real> at_origin_;
};

}  // namespace skymodel::cpu
