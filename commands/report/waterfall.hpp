#pragma once

#include "commands/drawing/plot.hpp"
#include "commands/report/census.hpp"
#include "commands/report/powers.hpp"

namespace skymodel::commands {

/// The rms over all baselines, against frequency and time.
class Waterfall {
 public:
  /// The census must have some times.
  Waterfall(const Census& census, const Observation& observation, std::size_t memory);

  void add(const RowPowers& row);
  std::span<double> sums() { return numbers_in(cells_); }

  /// Before and after, on one colour scale.
  std::vector<Plot> plots(const std::string& unit) const;

 private:
  /// Equal bins, no closer than most neighbouring values are. The first is about the lowest.
  struct Bins {
    Bins(std::vector<double> values, double last, std::size_t most, double lone_width);

    std::size_t index_of(double value) const;
    std::array<double, 2> range() const;

    double first = 0;
    double step = 0;
    std::size_t count = 1;
  };

  const Census& census_;
  std::vector<double> frequencies_;
  Bins across_;
  Bins down_;
  std::vector<Power> cells_;  ///< [time][frequency]
};

}  // namespace skymodel::commands
