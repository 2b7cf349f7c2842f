#pragma once

#include "core/methods/engine.hpp"
#include "core/sky/geometry.hpp"

namespace skymodel {

/// The rows whose phases and smearing stay within what was planned for. The host and a GPU judge a
/// row alike, to the last bit.
struct RowLimits {
  SKYMODEL_HOST_DEVICE bool admit(const Baseline& row) const {
    const auto [u, v, w, interval, antenna1, antenna2] = row;
    return std::abs(u) * reach.l + std::abs(v) * reach.m + std::abs(w) * reach.n_minus_1 <=
               longest_path &&
           (interval == 0 || interval * std::sqrt(u * u + v * v + w * w) <= longest_sweep);
  }

  bool admit_all() const { return std::isinf(longest_path) && std::isinf(longest_sweep); }

  Cosines reach = {};  ///< The largest size of each cosine.
  double longest_path = INFINITY;
  double longest_sweep = INFINITY;  ///< In metres of baseline times seconds.
};

}  // namespace skymodel
