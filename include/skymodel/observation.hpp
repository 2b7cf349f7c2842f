#pragma once

#include <optional>
#include <vector>

#include "skymodel/sky_model.hpp"

namespace skymodel {

/// XX = I + Q, YY = I - Q, XY = U + iV, YX = U - iV (X points north);
/// RR = I + V, LL = I - V, RL = Q + iU, LR = Q - iU.
enum class Correlation { i, q, u, v, rr, ll, rl, lr, xx, yy, xy, yx };

/// Whether I is the average or the sum of the parallel hands. `sum` halves every product of two
/// feeds, and leaves Stokes data alone.
enum class PolConvention { average, sum };

struct Observation {
  /// May be empty if every component is an offset from it.
  std::optional<Direction> phase_centre = {};
  /// Channel centres in Hz, in any order and at any spacing.
  std::vector<double> frequencies = {};
  std::vector<Correlation> correlations = {Correlation::i};
  PolConvention convention = PolConvention::average;
};

}  // namespace skymodel
