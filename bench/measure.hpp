#pragma once

#include <complex>
#include <vector>

#include "bench/workloads.hpp"
#include "skymodel/predictor.hpp"

namespace skymodel::bench {

using Samples = std::vector<std::complex<float>>;

struct Timing {
  double seconds = 0;  ///< For the whole workload, planning included.
  std::size_t rows_timed = 0;
  Samples result = {};
};

/// The best of `runs`, or of more that are short. If all the rows would take more than `budget`
/// seconds, it times as many as fit, but at least `least_rows`, and scales up.
Timing time_prediction(const Workload& workload, const Options& options, double budget,
                       std::size_t least_rows, int runs = 3);

/// The error of the first rows of `got`, scaled as in the accuracy contract.
double contract_error(const Workload& workload, const Samples& got, const Samples& want);

}  // namespace skymodel::bench
