#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "skymodel/observation.hpp"

// Every kind of gain is solved in one form. A *feed* has a vector x of unknowns, and a sample that
// correlates feeds p and q is
//
//     sum over terms t of  x_p[t.first] M_t conj(x_q[t.second])
//
// where M_t is one correlation of one direction's model. With scalar gains, an antenna is one feed.

namespace skymodel::solver {

enum class GainKind { phase, scalar, diagonal, full };

/// The first antenna's feed and the second's: 0 for X or R, and 1 for Y or L.
using FeedPair = std::array<std::size_t, 2>;

/// Empty for a Stokes parameter.
std::optional<FeedPair> feeds_of(Correlation correlation);

struct Layout {
  struct Term {
    std::size_t direction;
    std::size_t first, second;  ///< Among the two feeds' unknowns.
  };

  /// How one correlation of the data enters the sums.
  struct Input {
    std::size_t correlation;
    std::size_t pair;
    std::vector<std::size_t> planes;  ///< For each term, the model's correlation that it takes.
  };

  /// If the models are `unpolarised`, each is given as one plane, which both parallel hands have.
  Layout(GainKind gain_kind, std::size_t direction_count, bool unpolarised);

  /// Those that depend on the gains. For `full` all four must be there, and for `diagonal` no
  /// Stokes parameter.
  std::vector<Input> inputs_of(std::span<const Correlation> correlations) const;

  /// Of each feed. With `full`, they are its row of each direction's matrix.
  std::size_t unknowns() const { return kind == GainKind::full ? 2 * directions : directions; }
  std::size_t feeds() const { return kind >= GainKind::diagonal ? 2 : 1; }

  GainKind kind;
  std::size_t directions;
  bool one_plane;
  std::vector<Term> terms;
  std::vector<FeedPair> pairs;  ///< Those that a baseline has sums for.
};

}  // namespace skymodel::solver
