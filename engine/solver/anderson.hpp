#pragma once

#include <deque>

#include "engine/solver/cholesky.hpp"

namespace skymodel::solver {

/// Anderson acceleration: it guesses an iteration's fixed point from its last few steps.
class Anderson {
 public:
  /// `scales` make the unknowns' changes comparable.
  explicit Anderson(std::vector<double> scales) : scales_(std::move(scales)) {}

  /// Where to go on from, given that one step has led from `before` to `after`.
  Unknowns next(const Unknowns& before, const Unknowns& after);

  void forget();

 private:
  struct Step {
    Unknowns result;
    Unknowns change;  ///< Scaled.
  };

  std::vector<double> scales_;
  Step last_;
  std::deque<Step> differences_;  ///< Between one step and the next, newest first.
  std::deque<std::deque<double>>
      overlaps_;  ///< Of each one's `change` with its own and older ones.
  Cholesky cholesky_;
};

}  // namespace skymodel::solver
