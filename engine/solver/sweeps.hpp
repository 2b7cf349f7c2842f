#pragma once

#include "engine/solver/cell_sums.hpp"
#include "engine/solver/cholesky.hpp"

namespace skymodel::solver {

using Antennas = std::array<std::size_t, 2>;

/// The samples of one baseline and pair of feeds.
struct Link {
  std::size_t first, second;  ///< Among all the antennas' feeds.
  const double* matrix;       ///< As in CellSums.
  std::size_t samples;
};

/// Those that have samples.
std::vector<Link> links_of(const CellSums& sums, std::span<const Antennas> baselines);

/// Fits each feed in turn to the data, with the others as they then stand. Vectors of unknowns are
/// [feed][unknown].
class Sweeps {
 public:
  struct Progress {
    double chi_squared = 0;  ///< After the sweep.
    double change = 0;       ///< Of the model, as a weighted sum of squares.
  };

  /// What the data say of each unknown, with the others as given.
  struct Survey {
    std::vector<double> scales;  ///< The model's change for a change of 1. Zero: none.
    std::vector<bool> singular;  ///< For each feed: its unknowns can stand in for one another.
    double model_power = 0;
    double data_power = 0;
  };

  Sweeps(const Layout& layout, std::size_t feeds, std::span<const Link> links);

  Survey survey(const Unknowns& x);
  /// A `ridge` adds ridge[k] |x[k]|^2 to chi-squared for each feed's unknown k. It may be empty.
  Progress sweep(Unknowns& x, std::span<const double> ridge);

 private:
  /// A feed's links to the feeds before it or after it, in which it is the first or the second.
  using Sides = std::array<std::array<std::vector<Factors>, 2>, 2>;

  double* products_of(std::size_t feed, std::size_t place);
  void tabulate(std::size_t feed, const Unknowns& x);
  void add_links(const std::array<std::vector<Factors>, 2>& links);
  double quadratic_form(std::span<const std::complex<double>> own, double last) const;
  void fit_freely(std::span<std::complex<double>> own);
  void fit_phases(std::span<std::complex<double>> own) const;

  const Layout& layout_;
  Triangle shape_;
  std::size_t size_;    ///< The unknowns of a feed.
  std::size_t places_;  ///< 2 if a feed's products depend on its place in the link.
  /// For each place, each term's unknown, and then the data's.
  std::array<std::vector<std::size_t>, 2> unknown_of_;
  /// [feed][place]: x[t] conj(x[u]), with 1 for the data.
  std::vector<double> products_;
  std::vector<Sides> sides_;
  /// One feed's normal equations, with the data as a last row and column.
  Unknowns normal_;
  Unknowns sum_;
  Unknowns step_;
  Cholesky cholesky_;
};

}  // namespace skymodel::solver
