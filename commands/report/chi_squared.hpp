#pragma once

#include "commands/report/census.hpp"
#include "commands/report/powers.hpp"
#include "commands/report/section.hpp"

namespace skymodel::commands {

/// The summary's chi-squared, by antenna and, if the memory allows, by baseline.
class ChiSquared {
 public:
  ChiSquared(const Census& census, std::size_t memory);

  void add(const RowPowers& row);
  std::vector<std::span<double>> sums() { return {numbers_in(antennas_), numbers_in(baselines_)}; }
  Section section(const std::vector<std::string>& names) const;

 private:
  struct Sums {
    double value() const { return squares / (2 * samples); }

    double squares = 0;
    double samples = 0;
  };

  void add_antennas(const std::vector<std::string>& names, Section& section) const;
  void add_baselines(const std::vector<std::string>& names, Section& section) const;

  const Census& census_;
  std::vector<Sums> antennas_;
  std::vector<Sums> baselines_;  ///< By Census::Pair::index().
};

}  // namespace skymodel::commands
