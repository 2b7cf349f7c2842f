#pragma once

#include "commands/drawing/plot.hpp"
#include "commands/image/framing.hpp"
#include "commands/report/powers.hpp"

namespace skymodel::commands {

/// The cells of the uv plane that have unflagged samples, and the residual in each.
class UvCoverage {
 public:
  /// There must be some coverage. `samples` is about how many are to come.
  UvCoverage(const Coverage& coverage, const Observation& observation, std::size_t samples,
             std::size_t memory);

  void add(const RowPowers& row);
  std::span<double> sums() { return numbers_in(cells_); }
  Plot plot(const std::string& unit) const;

 private:
  struct Cell {
    double weight = 0;
    double residual = 0;
  };

  std::vector<double> frequencies_;
  double reach_;  ///< From the middle to an edge, in wavelengths.
  std::size_t side_;
  std::vector<Cell> cells_;  ///< [v][-u]
};

}  // namespace skymodel::commands
