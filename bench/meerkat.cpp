// A long spectral-line observation, in blocks through the library and without files:
// bench-meerkat [ROWS [THREADS]]

#include <algorithm>
#include <cstdio>

#include "bench/measure.hpp"
#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "engine/planner/grid_planner.hpp"

namespace skymodel::bench {
namespace {

constexpr std::size_t components = 68'796;
constexpr std::size_t block_rows = 16'384;
constexpr std::size_t checked_rows = 256;

struct Result {
  double seconds;
  Samples checked;  ///< The rows that were asked for.
};

/// `wanted` must ascend.
Result predict_in_blocks(const Workload& job, const Options& options,
                         const std::vector<std::size_t>& wanted) {
  const std::size_t channels = job.observation.frequencies.size();
  const std::size_t correlations = job.observation.correlations.size();
  Samples block(block_rows * channels * correlations);
  Samples checked;
  const Stopwatch stopwatch;
  const Predictor predictor(job.model, job.observation, options);
  auto next = wanted.begin();
  for (std::size_t first = 0; first < job.rows(); first += block_rows) {
    const std::size_t rows = std::min(block_rows, job.rows() - first);
    const View<std::complex<float>, 3> data(block.data(), {rows, channels, correlations});
    predictor.predict({.uvw = View<const double, 2>(&job.uvw[3 * first], {rows, 3}), .data = data});
    for (; next != wanted.end() && *next < first + rows; ++next) {
      std::copy_n(&data(*next - first, 0, 0), channels * correlations, std::back_inserter(checked));
    }
  }
  const double seconds = stopwatch.seconds();
  const Explanation plan = predictor.explain();
  for (const std::string& step : plan.steps) fmt::print("{}\n", step);
  fmt::print("estimated: {:.3g} s\n", plan.seconds_per_row * static_cast<double>(job.rows()));
  return {seconds, checked};
}

bool run(std::size_t rows, int threads) {
  const Workload job = hi_in_time_order(components, rows);
  Workload sample = {job.model, job.observation, {}};
  std::vector<std::size_t> wanted;
  for (std::size_t index = 0; index < checked_rows; ++index) {
    wanted.push_back(index * (rows - 1) / (checked_rows - 1));
    std::copy_n(&job.uvw[3 * wanted.back()], 3, std::back_inserter(sample.uvw));
  }
  Options options = {.device = "cpu", .threads = threads, .expected_rows = rows};
  UvwSample typical(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    typical.offer({job.uvw[3 * row], job.uvw[3 * row + 1], job.uvw[3 * row + 2]});
  }
  options.typical_uvw = typical.take();
  const Result ours = predict_in_blocks(job, options, wanted);

  const Timing direct = time_prediction(
      sample, {.device = "cpu", .method = Method::direct, .threads = 1}, 0, checked_rows);
  const double direct_seconds = direct.seconds / checked_rows * static_cast<double>(rows);
  const Samples exact = time_prediction(sample, {.method = Method::reference}, 0, 1).result;
  const double error = std::max(contract_error(sample, ours.checked, direct.result),
                                contract_error(sample, ours.checked, exact));
  fmt::print(
      "\n| Rows | Threads | Seconds | `direct` on one thread | Ratio | Error |\n|-|-|-|-|-|-|\n");
  fmt::print("| {} | {} | {:.4g} | {:.4g} | {:.0f} | {:.1e} |\n", rows, threads, ours.seconds,
             direct_seconds, direct_seconds / ours.seconds, error);
  return error <= options.accuracy;
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  const std::size_t rows = argc > 1 ? std::stoul(argv[1]) : 5'744'370;
  if (skymodel::bench::run(rows, argc > 2 ? std::stoi(argv[2]) : 1)) return 0;
  std::fputs("The error is beyond the accuracy, so these times mean nothing.\n", stderr);
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
