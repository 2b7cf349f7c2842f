#pragma once

#include "commands/drawing/plot.hpp"
#include "commands/image/framing.hpp"
#include "commands/report/powers.hpp"

namespace skymodel::commands {

/// The rms by baseline length and by channel, gathered as the rows go by.
class Curves {
 public:
  /// There must be some coverage.
  Curves(const Coverage& coverage, const Observation& observation);

  void add(const RowPowers& row);

  /// As BlockObserver::close_sums() gives them.
  std::vector<std::span<double>> sums() { return {numbers_in(lengths_), numbers_in(channels_)}; }

  Plot by_length(const std::string& unit) const;
  Plot by_channel(const std::string& unit) const;

 private:
  struct LengthBin {
    Power power;
    double length = 0;  ///< A weighted sum.
  };

  std::size_t bin_of(double length) const;

  std::vector<double> frequencies_;
  double shortest_;
  double longest_;
  bool logarithmic_;
  std::vector<LengthBin> lengths_;
  std::vector<Power> channels_;
};

/// Empty lines for the data, the model and the residual, in the order of Power::squares.
std::vector<Series> data_model_and_residual();

}  // namespace skymodel::commands
