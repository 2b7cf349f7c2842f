// The kernels for tables of Jones terms. tests/compute/jones_test.cpp reaches them through a plan.

#include <numeric>

#include "cuda/cuda.hpp"
#include "tests/compute/jones_problems.hpp"
#include "tests/compute/random.hpp"
#include "tests/cuda/problems.hpp"

namespace skymodel::test {
namespace {

class JonesTables : public DeviceTest {
 protected:
  static constexpr cuda::StreamOptions small_buffers = {.chunk_bytes = 64 << 10,
                                                        .table_bytes = 64 << 10};
  static constexpr std::array methods = {Method::direct, Method::delay};
};

TEST_F(JonesTables, KeepTheContractOnRandomProblems) {
  for (unsigned seed = 2000; seed < 2004 + seed_count(16); ++seed) {
    SCOPED_TRACE(seed);
    const double accuracy = Random(seed).one_of({1e-3, 1e-5, 1e-5, 1e-9});
    for (const Method method : methods) {
      expect_contract(
          from_tables_on({0}, method, {.chunk_bytes = 64 << 10, .table_bytes = 1 << 20}),
          random_jones_problem(seed), accuracy, 1e-10);
    }
  }
}

TEST_F(JonesTables, GoInPiecesToEveryGpu) {
  std::vector<int> gpus(cuda::inventory().gpus);
  std::iota(gpus.begin(), gpus.end(), 0);
  Problem problem = under_beam({}, 35, 17);
  add_field(problem, 100, 0.03);
  for (Component& each : problem.model.components) {
    each.flux.v = each.flux.i / 3;
    each.shape = {ShapeKind::gaussian, 0.01 * each.flux.i, 1e-3, 1};
  }
  for (const Method method : methods) {
    for (const double accuracy : {1e-5, 1e-8})
      expect_contract(from_tables_on(gpus, method, small_buffers), problem, accuracy);
  }
}

TEST_F(JonesTables, TakeMoreSourcesThanOneLaunch) {
  Problem problem = under_beam({{.scalar = true}}, 2, 2);
  add_field(problem, 700, 0.03);
  // With no waves to fill, the sources are not split.
  for (const int waves : {0, 1}) {
    expect_contract(
        from_tables_on({0}, Method::direct,
                       {.chunk_bytes = 64 << 10, .waves = waves, .table_bytes = 1 << 20}),
        problem, 1e-9);
  }
}

TEST_F(JonesTables, LeaveAZeroBaselineBetweenTwoAntennasComplex) {
  Problem problem = under_beam({}, 20, 3);
  add_field(problem, 5, 0.03);
  std::ranges::fill(problem.uvw, 0);
  for (const Method method : methods) {
    const Variant variant = from_tables_on({0}, method, small_buffers);
    expect_contract(variant, problem, 1e-5);
    const Visibilities got = predict(variant, problem, 1e-5);
    EXPECT_EQ(got.front().imag(), 0);
    EXPECT_GT(std::abs(got.back().imag()), 0.1);
  }
}

}  // namespace
}  // namespace skymodel::test
