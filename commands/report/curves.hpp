#pragma once

#include "commands/drawing/plot.hpp"
#include "commands/image/framing.hpp"
#include "commands/image/intensities.hpp"

namespace skymodel::commands {

/// Amplitudes by baseline length and by channel, gathered as the rows go by.
class Curves {
 public:
  /// There must be some coverage.
  Curves(const Coverage& coverage, const Observation& observation);

  void add(const Intensities& rows);

  /// As BlockObserver::close_sums() gives them.
  std::vector<std::span<double>> sums();

  Plot by_length() const;
  Plot by_channel() const;

 private:
  struct Sums {
    double weight = 0;
    double length = 0;
    std::array<double, 3> values = {};  ///< Of the data, the model and the residual.
  };

  std::size_t bin_of(double length) const;

  std::vector<double> frequencies_;
  double shortest_;
  double longest_;
  bool logarithmic_;
  std::vector<Sums> lengths_;   ///< Of amplitudes.
  std::vector<Sums> channels_;  ///< Of their squares.
};

}  // namespace skymodel::commands
