// The ways for uneven channels, outliers and Gaussians of many shapes, on a GPU.

#include "core/base/units.hpp"
#include "cuda/executor.hpp"
#include "engine/planner/planner.hpp"
#include "tests/compute/random.hpp"
#include "tests/cuda/problems.hpp"

namespace skymodel::test {
namespace {

class UntidyOnAGpu : public DeviceTest {
 protected:
  /// The first part of the plan, once that has been run on the typical rows and on two others.
  static Part checked_part(Problem problem, Method method, double accuracy) {
    const Sources sources = problem.sources();
    const Plan plan = make_plan(sources,
                                {.method = method,
                                 .accuracy = accuracy,
                                 .expected_rows = 1'000'000'000,
                                 .typical_uvw = problem.typical_uvw()},
                                gpu_costs());
    const auto engine = [&](const Problem&, double) {
      return cuda::make_executor(sources, plan, accuracy, {0}, {.chunk_bytes = 256 << 10});
    };
    expect_contract({"", engine}, problem, accuracy);
    problem.uvw = {0, 0, 0, 3e4, -4e4, 500};
    expect_contract({"", engine}, problem, accuracy);
    EXPECT_EQ(plan.size(), 1);
    return plan.front().parts.front();
  }
};

TEST_F(UntidyOnAGpu, UnevenChannelsComeFromAComb) {
  for (unsigned seed = 0; seed < std::max(seed_count(6), 2U); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Problem problem = scattered_points(3, 90, random.one_of({40, 1100}));
    for (double& hz : problem.observation.frequencies) hz = random.between(1e9, 1.2e9);
    problem.uvw = random.uvw(3, random.one_of({30.0, 4e3}));
    const double offset = random.one_of({0.0, 0.3});
    for (Component& each : problem.model.components) {
      each.position.l += offset;
      if (seed % 3 == 0) each.spectrum = {SpectralLaw::logarithmic, 1e9, {random.within(1)}};
    }
    const Part part = checked_part(problem, Method::delay, seed % 2 == 0 ? 1e-5 : 1e-10);
    EXPECT_TRUE(part.delay.value().comb);
    EXPECT_EQ(part.share, 1);
    EXPECT_EQ(part.in_float, seed % 2 == 0);
  }
}

TEST_F(UntidyOnAGpu, GaussiansOfEveryShapeShareAGridWithPoints) {
  for (unsigned seed = 0; seed < std::max(seed_count(4), 2U); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Problem problem = scattered_points(3, 4, 30);
    problem.observation.phase_centre = Direction{1, 0.5};
    problem.uvw = random.uvw(3, 200);
    for (Component& each : std::span(problem.model.components).first(25)) {
      const double major = random.between(1e-3, 4e-3);
      each.shape = {ShapeKind::gaussian, major, major * random.one_of({0.0, 0.5, 1.0}),
                    random.within(pi), seed % 4 < 2};
    }
    const Part part = checked_part(problem, Method::grid, seed % 2 == 0 ? 1e-5 : 1e-9);
    EXPECT_TRUE(part.grid.value().design.gaussian_kernel);
    EXPECT_EQ(part.share, 1);
  }
}

TEST_F(UntidyOnAGpu, AFarSourceIsLeftOutOfTheGrid) {
  Problem problem = scattered_points(3, 4, 3000);
  problem.uvw = Random(1).uvw(3, 400);
  problem.model.components.push_back({.position = {0.6, 0.5}, .flux = {1}});
  const Part part = checked_part(problem, Method::automatic, 1e-5);
  EXPECT_EQ(part.method, Method::grid);
  EXPECT_EQ(part.sources, 3000);
}

}  // namespace
}  // namespace skymodel::test
