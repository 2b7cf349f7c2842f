// What bench/peak.py counts and times: bench-once WORKLOAD COMPONENTS METHOD ROWS plans and
// predicts on one thread, checks the answer, and prints the seconds.

#include <iostream>

#include "bench/measure.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/options.hpp"

namespace skymodel::bench {
namespace {

/// Valgrind finds it by this name.
[[gnu::noinline]] double counted(const Workload& workload, Method method, Samples& data) {
  const std::size_t channels = workload.observation.frequencies.size();
  const std::size_t correlations = workload.observation.correlations.size();
  const std::size_t rows = data.size() / channels / correlations;
  const Stopwatch stopwatch;
  Predictor(workload.model, workload.observation, {.device = "cpu", .method = method, .threads = 1})
      .predict({.uvw = View<const double, 2>(workload.uvw.data(), {rows, 3}),
                .data = View<std::complex<float>, 3>(data.data(), {rows, channels, correlations})});
  return stopwatch.seconds();
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  using namespace skymodel;
  if (argc != 5) throw std::invalid_argument("run bench/peak.py, which runs this");
  const bench::Workload workload = bench::make_workload(argv[1], std::stoul(argv[2]));
  bench::Samples data(std::min(workload.rows(), std::stoul(argv[4])) *
                      workload.observation.frequencies.size() *
                      workload.observation.correlations.size());
  std::cout << bench::counted(workload, method_named(argv[3]), data) << '\n';
  const auto want = bench::time_prediction(workload, {.method = Method::reference}, 0, 1).result;
  if (bench::contract_error(workload, data, want) <= Options().accuracy) return 0;
  throw std::runtime_error("wrong answer");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
