#include "tests/cuda/problems.hpp"

#include "cuda/jones/jones_sum.hpp"
#include "engine/jones/plan_jones.hpp"
#include "engine/planner/planner.hpp"

namespace skymodel::test {

std::unique_ptr<Engine> on_gpus(const Problem& problem, Method method, double accuracy,
                                const std::vector<int>& gpus, const cuda::StreamOptions& options) {
  const Sources sources = problem.sources();
  const Plan plan = make_plan(sources,
                              {.method = method,
                               .accuracy = accuracy,
                               .memory = 256 << 10,
                               .typical_uvw = problem.typical_uvw()},
                              gpu_costs());
  return cuda::make_executor(sources, plan, accuracy, gpus, options);
}

Variant from_tables_on(const std::vector<int>& gpus, Method method,
                       const cuda::StreamOptions& options) {
  return {"", [=](const Problem& problem, double accuracy) {
            return engine_of(
                plan_from_tables(problem.model, problem.observation,
                                 {.method = method,
                                  .accuracy = accuracy,
                                  .time_smearing = problem.smearing.time,
                                  .bandwidth_smearing = problem.smearing.bandwidth},
                                 cuda::make_jones_sum(problem.observation, gpus, options), {}));
          }};
}

Problem scattered_points(std::size_t rows, std::size_t channels, std::size_t components) {
  Problem problem;
  for (std::size_t index = 1; index <= components; ++index) {
    problem.model.components.push_back(
        {.position = {std::sin(index) / 100, std::cos(3 * index) / 100},
         .flux = {std::sin(7 * index)}});
  }
  for (std::size_t index = 0; index < channels; ++index) {
    problem.observation.frequencies.push_back(1.1e9 + 1e6 / 3 * static_cast<double>(index));
  }
  for (std::size_t index = 1; index <= 3 * rows; ++index) {
    problem.uvw.push_back(5e3 * std::sin(index * index));
  }
  return problem;
}

VisibilityBlock block_of(const Problem& problem, std::complex<double>* data) {
  const Observation& observation = problem.observation;
  return {
      .uvw = View<const double, 2>(problem.uvw.data(), {problem.rows(), 3}),
      .data = View<std::complex<double>, 3>(
          data, {problem.rows(), observation.frequencies.size(), observation.correlations.size()})};
}

double largest_difference(const Visibilities& got, const Visibilities& want) {
  double largest = 0;
  for (std::size_t index = 0; index < want.size(); ++index) {
    const double difference = std::abs(got.at(index) - want[index]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

}  // namespace skymodel::test
