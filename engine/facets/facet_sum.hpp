#pragma once

#include <mutex>
#include <tuple>

#include "cpu/facets/node_sum.hpp"
#include "engine/facets/row_chunks.hpp"
#include "engine/plan_model.hpp"

namespace skymodel {

/// V_pq = sum over the parts of a model of G_p M G_q^H.
class FacetSum {
 public:
  struct Part {
    PlannedModel model;    ///< It predicts M.
    std::size_t elements;  ///< Of M: four row by row, or one for a number.
    /// Takes the rows that it can, in place of `model`. May be null.
    std::unique_ptr<const cpu::NodeSum> nodes = {};
  };

  /// With `tiled`, each thread takes a few rows through every part, whose plans must be for one
  /// thread. Otherwise each part takes as many rows as `memory` allows, on all the threads.
  FacetSum(std::vector<Part> parts, cpu::FacetGains gains, const Observation& observation,
           const Options& options, bool tiled);

  void run(const VisibilityBlock& block, Operation operation, Progress& progress) const;

 private:
  template <typename Real>
  class Call;

  /// Kept from call to call, because fresh memory costs more than a small model does.
  template <typename Real>
  struct Buffers {
    struct ForRows {
      std::vector<std::complex<Real>> model;
      std::vector<cpu::MatrixLanes<Real>> sums;
      /// Those that a part's plan is to predict, and their places among the rows in hand.
      std::vector<Baseline> baselines;
      std::vector<std::size_t> places;
    };

    std::vector<cpu::MatrixLanes<Real>> gains;
    std::vector<ForRows> threads;
  };

  std::vector<Part> parts_;
  cpu::FacetGains gains_;
  cpu::MatrixCorrelations correlations_;
  std::size_t antennas_;
  std::size_t memory_;
  int threads_;
  bool tiled_;
  bool in_float_;
  double seconds_per_sample_ = 0;
  mutable std::mutex mutex_;
  mutable std::tuple<Buffers<float>, Buffers<double>> spare_;
};

/// What one part's gains cost one nominal core, for a row and a channel.
inline constexpr double seconds_for_gains = 2e-9;

}  // namespace skymodel
