#include "bench/measure.hpp"

#include <algorithm>

#include "core/base/stopwatch.hpp"

namespace skymodel::bench {

Timing time_prediction(const Workload& workload, const Options& options, double budget,
                       std::size_t least_rows, int runs) {
  const std::size_t channels = workload.observation.frequencies.size();
  const std::size_t correlations = workload.observation.correlations.size();
  const auto all_rows = static_cast<double>(workload.rows());
  Timing timing;
  const auto run = [&](std::size_t rows) {
    timing.rows_timed = rows;
    timing.result.resize(rows * channels * correlations);
    const Stopwatch stopwatch;
    const Predictor predictor(workload.model, workload.observation, options);
    const double planning = stopwatch.seconds();
    predictor.predict({.uvw = View<const double, 2>(workload.uvw.data(), {rows, 3}),
                       .data = View<std::complex<float>, 3>(timing.result.data(),
                                                            {rows, channels, correlations})});
    return planning + (stopwatch.seconds() - planning) * all_rows / static_cast<double>(rows);
  };

  timing.seconds = run(least_rows);
  const auto rows = static_cast<std::size_t>(all_rows * std::min(1.0, budget / timing.seconds));
  if (rows <= least_rows) return timing;
  timing.seconds = INFINITY;
  const Stopwatch repeating;
  for (int done = 0; done < runs || repeating.seconds() < std::min(budget, 0.3 * runs); ++done) {
    timing.seconds = std::min(timing.seconds, run(rows));
  }
  return timing;
}

double contract_error(const Workload& workload, const Samples& got, const Samples& want) {
  const std::size_t count = std::min(got.size(), want.size());
  double error = 0;
  double power = 0;
  for (std::size_t index = 0; index < count; ++index) {
    error += std::norm(got[index] - want[index]);
    power += std::norm(want[index]);
  }
  double flux = 0;
  for (const Component& each : workload.model.components) flux += each.flux.i * each.flux.i;
  return std::sqrt(error / std::max(power, flux * static_cast<double>(count)));
}

}  // namespace skymodel::bench
