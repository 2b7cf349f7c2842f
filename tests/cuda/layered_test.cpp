// The factored and delay methods, on real GPUs and emulated ones, where the tests of every engine
// do not reach. Each first makes sure that its plan is the one that it means to try.

#include <algorithm>

#include "engine/planner/planner.hpp"
#include "tests/compute/amplitudes.hpp"
#include "tests/cuda/problems.hpp"

namespace skymodel::test {
namespace {

class Layered : public testing::TestWithParam<Method> {
 protected:
  void SetUp() override {
    if (const std::string why_unavailable = fast_variants().front().why_unavailable();
        !why_unavailable.empty()) {
      GTEST_SKIP() << why_unavailable;
    }
  }

  static Plan plan_of(const Problem& problem, double accuracy) {
    return make_plan(problem.sources(), {.method = GetParam(), .accuracy = accuracy}, gpu_costs());
  }

  static void expect_kept(const Problem& problem, double accuracy, bool in_float) {
    for (const Segment& segment : plan_of(problem, accuracy)) {
      for (const Part& part : segment.parts) {
        ASSERT_EQ(part.method, GetParam());
        ASSERT_EQ(part.in_float, in_float) << accuracy;
      }
    }
    const auto make = [](const Problem& each, double asked) {
      return on_gpus(each, GetParam(), asked);
    };
    expect_contract({"layered", make}, problem, accuracy);
  }
};

TEST_P(Layered, TakesRunsOfEveryWidthOnLongAndShortBaselines) {
  for (const std::size_t channels : {3, 129, 300, 700, 2100}) {
    SCOPED_TRACE(channels);
    Problem problem = scattered_points(4, channels, channels < 700 ? 70 : 9);
    for (std::size_t index = 0; index < problem.uvw.size(); ++index) {
      problem.uvw[index] *= std::array{1e-4, 0.1, 1.0, 30.0}[index / 3];
    }
    expect_kept(problem, 1e-5, true);
    expect_kept(problem, 1e-9, false);
  }
}

TEST_P(Layered, TakesMoreSourcesThanOneLaunch) {
  Problem problem = scattered_points(2, 3, 17'000);
  problem.model.components[5000].flux.i = 1e3;
  expect_kept(problem, 1e-5, true);
  expect_kept(problem, 1e-8, false);
}

/// Every source falls on the middle of one cell, so its integers come as near as they can to
/// overflowing.
TEST_P(Layered, TakesACrowdAtThePhaseCentre) {
  for (const double flux : {1e-50, -3.0, 1e18}) {
    Problem problem = scattered_points(1, 8, 0);
    problem.model.components.resize(600, {.flux = {flux}});
    expect_kept(problem, 1e-5, true);
    expect_kept(problem, 1e-11, false);
  }
}

/// As many as the planner lets float take, so any rounding that its rule misses shows here.
TEST_P(Layered, KeepsTheContractWhenNearlyCoincidingComponentsCancel) {
  const std::size_t count = GetParam() == Method::delay ? 20'000 : 400;
  for (const double size : {0.0, 3e-5}) {
    Shape shape = {size == 0 ? ShapeKind::point : ShapeKind::gaussian, size, size};
    Problem problem = scattered_points(3, 16, 0);
    auto& components = problem.model.components;
    components.resize(count, {.position = {0.003, 0.002}, .flux = {0.1}, .shape = shape});
    shape.major *= 1 + 1e-7;
    components.resize(count + count / 2,
                      {.position = {0.003, 0.002 + 1e-10}, .flux = {-0.2}, .shape = shape});
    expect_kept(problem, 1e-5, true);
    EXPECT_TRUE(size > 0 || !plan_of(problem, 5e-6).front().parts.front().in_float);
  }
}

TEST_P(Layered, LeavesLongRowsToTheDirectSumInABlockOnTheGpuWithPartsOfTwoRuns) {
  constexpr std::size_t rows = 70;
  constexpr std::size_t first_channel = 5;
  constexpr std::size_t channels = 30;
  Problem problem = scattered_points(rows, 40, 6);
  for (std::size_t index = 20; index < 40; ++index) problem.observation.frequencies[index] += 1e8;
  problem.observation.phase_centre = {1, 0.5};
  problem.model.components[0].shape = {ShapeKind::gaussian, 2e-5, 1e-5};
  problem.model.components[1].shape = {ShapeKind::disk, 2e-5, 2e-5};
  problem.smearing.time = true;
  problem.intervals.assign(rows, 1);
  problem.intervals[3] = problem.intervals[68] = 300;

  const Plan plan = plan_of(problem, 1e-5);
  ASSERT_EQ(plan.size(), 2);
  ASSERT_EQ(plan[0].parts.size(), 3);
  for (const std::size_t row : {2, 3}) {
    const double* const uvw = &problem.uvw[3 * row];
    ASSERT_EQ(
        plan[0].parts[0].expansion.limits.admit({uvw[0], uvw[1], uvw[2], problem.intervals[row]}),
        row == 2);
  }

  const auto block_at = [&](const double* uvw, const double* intervals,
                            std::complex<double>* data) {
    return VisibilityBlock{.uvw = View<const double, 2>(uvw, {rows, 3}),
                           .data = View<std::complex<double>, 3>(data, {rows, channels, 1}),
                           .first_channel = first_channel,
                           .intervals = View<const double, 1>(intervals, {rows})};
  };
  Visibilities want(rows * channels);
  run(*reference_variant().make(problem, 0),
      block_at(problem.uvw.data(), problem.intervals.data(), want.data()), Operation::predict);

  Visibilities got(want.size());
  const cuda::Buffer uvw = cuda::Buffer::upload(0, problem.uvw);
  const cuda::Buffer intervals = cuda::Buffer::upload(0, problem.intervals);
  const cuda::Buffer samples = cuda::Buffer::upload(0, got);
  const cuda::Stream stream(0);
  VisibilityBlock block =
      block_at(uvw.data<double>(), intervals.data<double>(), samples.data<std::complex<double>>());
  block.cuda_stream = stream.handle();
  run(*on_gpus(problem, GetParam(), 1e-5), block, Operation::predict);
  stream.copy(got.data(), samples.data(), samples.bytes());
  stream.synchronize();
  EXPECT_LT(largest_difference(got, want), 2e-5);
}

TEST_P(Layered, IsWhatThePredictorUsesWhenItIsNamed) {
  const Problem problem = scattered_points(5, 40, 50);
  for (const double accuracy : {1e-2, 1e-10}) {
    const Predictor predictor(problem.model, problem.observation, {"cuda", GetParam(), accuracy});
    EXPECT_EQ(predictor.device(), "cuda:0");
    EXPECT_EQ(predictor.method(), GetParam());
    Visibilities got(problem.rows() * 40);
    predictor.predict(block_of(problem, got.data()));
    EXPECT_LT(largest_difference(got, predict(reference_variant(), problem, 0)), 5 * accuracy);
  }
}

TEST_F(DeviceTest, APlanTakesNewAmplitudes) {
  for (const Method method : {Method::direct, Method::factored, Method::delay, Method::grid}) {
    SCOPED_TRACE(to_string(method));
    expect_new_amplitudes_to_hold(
        method, gpu_costs(), 1e-5, [](const Sources& sources, const auto& plan) {
          return cuda::make_executor(sources, *plan, 1e-5, {0}, {.chunk_bytes = 256 << 10});
        });
  }
}

INSTANTIATE_TEST_SUITE_P(Cuda, Layered, testing::Values(Method::factored, Method::delay),
                         [](const auto& each) { return std::string(to_string(each.param)); });

}  // namespace
}  // namespace skymodel::test
