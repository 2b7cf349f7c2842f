#pragma once

#include "core/telescope/jones.hpp"
#include "engine/solver/sweeps.hpp"

namespace skymodel::solver {

enum class Verdict { converged, no_data, underdetermined, not_converged };

struct Limits {
  double tolerance = 0;    ///< For the model, relative to the data.
  std::size_t memory = 0;  ///< For Levenberg-Marquardt steps, which follow if sweeps are too slow.
};

struct Solution {
  /// The weighted sums of |model|^2 for one direction, over the samples that were fitted.
  struct Powers {
    double with_gains = 0;
    double without = 0;
    bool restrained = false;  ///< The data left some of its gains free to grow without limit.
  };

  Verdict verdict = Verdict::no_data;
  /// [antenna][feed][unknown], as in the Layout. Those that are not `solved` are as they started.
  Unknowns gains = {};
  std::vector<bool> solved = {};
  /// Feeds that have samples, but too few to tell the directions apart. Those samples are not used.
  std::size_t feeds_left_out = 0;
  /// Antennas whose good samples are all outside the range that is fitted.
  std::size_t antennas_out_of_range = 0;
  std::size_t samples = 0;  ///< Complex ones, that were fitted.
  double unknowns = 0;      ///< As complex numbers, of which a phase is half.
  int sweeps = 0;
  std::vector<Powers> powers = {};  ///< For each direction, if it converged.
};

/// Finds the gains that minimise the weighted sum of |data - model|^2. `baselines` are those of the
/// sums, and none is an autocorrelation.
///
/// The data leave a phase free for each direction. It is chosen to bring the gains nearest `start`.
Solution solve(const CellSums& sums, std::span<const Antennas> baselines, const Unknowns& start,
               const Limits& limits);

/// The gains of the layout's kind that are nearest to some matrices, which are
/// [antenna][direction].
Unknowns unknowns_from(std::span<const Jones> matrices, const Layout& layout);

}  // namespace skymodel::solver
