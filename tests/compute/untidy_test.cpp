// Models with outliers and channels with gaps. Each test shows that the planner finds the fast way,
// and that the answer keeps the accuracy contract.

#include <algorithm>

#include "core/base/units.hpp"
#include "cpu/executor.hpp"
#include "engine/block_planner.hpp"
#include "engine/planner/planner.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {
namespace {

class Untidy : public testing::Test {
 protected:
  /// Calls `test` with a fresh problem for each seed, and an accuracy.
  void sweep(unsigned usual_seeds, const std::function<void()>& test) {
    constexpr std::array accuracies = {1e-5, 1e-3, 1e-9, 5e-6};
    for (unsigned seed = 0; seed < std::max(seed_count(usual_seeds), 2U); ++seed) {
      SCOPED_TRACE(seed);
      random = Random(seed);
      problem = {.observation = {Direction{1, random.within(1.2)}, even_channels(1e9, 4e6, 48)},
                 .uvw = random.uvw(random.one_of({1, 7}), 400)};
      options = {.accuracy = accuracies[seed % accuracies.size()], .memory = 64 << 20};
      isa = &cpu::available_isas()[seed % cpu::available_isas().size()];
      test();
    }
  }

  Component& add(int count, double field = 0.004, const Position& centre = {}) {
    for (int index = 0; index < count; ++index) {
      problem.model.components.push_back(
          {{centre.l + random.within(field), centre.m + random.within(field)},
           {random.between(-0.2, 1)}});
    }
    return problem.model.components.back();
  }

  void give_power_laws() {
    for (Component& each : problem.model.components) {
      each.spectrum = {SpectralLaw::logarithmic, 1.1e9, {random.between(-1, 0)}};
    }
  }

  Plan plan() {
    options.typical_uvw = problem.typical_uvw();
    return make_plan(problem.sources(), options, cpu_costs());
  }

  /// The plan, once it has been run on the typical rows, one of no length, and a far longer one.
  Plan checked_plan() {
    const auto made = std::make_shared<Plan>(plan());
    const auto make = [&](const Problem& each, double) {
      return cpu::make_executor(std::make_shared<Sources>(each.sources()), made, options.accuracy,
                                {2, *isa});
    };
    expect_contract({"", make}, problem, options.accuracy);
    Problem others = problem;
    const double beyond = std::max(3e3, 3 * std::ranges::max(problem.uvw));
    others.uvw = {0, 0, 0, beyond, -beyond, 500};
    expect_contract({"", make}, others, options.accuracy);
    others.uvw = {beyond, -beyond, 500};
    expect_contract({"", make}, others, options.accuracy);
    return *made;
  }

  /// The share of the terms that the direct sum has.
  static double direct_share(const Plan& plan) {
    std::map<Method, double> terms = terms_by_method(plan);
    const double direct = terms[Method::direct];
    return direct / (direct + terms[Method::factored] + terms[Method::delay] + terms[Method::grid]);
  }

  Random random{0};
  Problem problem;
  Options options;
  const cpu::Isa* isa = nullptr;
};

TEST_F(Untidy, AFarSourceDoesNotWidenTheGrid) {
  sweep(4, [&] {
    add(3000);
    const std::size_t tidy = grid_bytes(plan());
    add(random.one_of({1, 3}), 0.01, {random.between(0.1, 0.6), random.within(0.5)}).flux.i = 2;
    const Plan found = checked_plan();
    EXPECT_GE(found[0].parts[0].sources, 2900);
    EXPECT_EQ(found[0].parts[0].share, 1);
    EXPECT_LE(grid_bytes(found), tidy * 13 / 10);
    EXPECT_GT(tidy, 0);
  });
}

TEST_F(Untidy, DistantClustersHaveGridsOfTheirOwn) {
  sweep(4, [&] {
    for (const double l : {-0.4, 0.0, 0.5}) add(2500, 0.001, {l, random.within(0.5)});
    const Plan found = checked_plan();
    EXPECT_EQ(std::ranges::count(found[0].parts, Method::grid, &Part::method), 3);
  });
}

TEST_F(Untidy, AFarSourceDoesNotSendSmearedRowsToTheDirectSum) {
  sweep(4, [&] {
    problem.observation.frequencies = even_channels(1e9, 4e5, 256);
    add(150);
    add(1, 0, {0.6, 0.5});
    problem.uvw = random.uvw(7, 2e4);
    problem.smearing.time = true;
    problem.intervals.assign(7, 8);
    EXPECT_LT(direct_share(checked_plan()), 0.02);
  });
}

TEST_F(Untidy, ASteepSpectrumDoesNotCostTheOthersNodesOrPrecision) {
  sweep(8, [&] {
    problem.observation.frequencies = even_channels(7e8, 1e7, 70);
    problem.uvw = random.uvw(3, 3e5);
    add(1000);
    give_power_laws();
    const Part tidy = plan()[0].parts[0];
    Component& steep = problem.model.components[500];
    steep.spectrum.terms = {-25};
    steep.flux.i = random.one_of({1e-5, 1.0});
    const Part found = checked_plan()[0].parts[0];
    EXPECT_GE(found.sources, 990);
    EXPECT_LE(found.expansion.rank(), tidy.expansion.rank() + 1);
    EXPECT_EQ(found.in_float, tidy.in_float);
  });
}

TEST_F(Untidy, LargeRotationMeasuresAreExpandedOnPartsOfTheBand) {
  sweep(2, [&] {
    problem.observation.frequencies = even_channels(1e9, 1e9 / 1024, 1024);
    problem.observation.correlations = {Correlation::xx};
    problem.uvw = random.uvw(1, 3e5);
    add(3000);
    for (Component& each : problem.model.components) {
      each.flux.q = 0.1 * each.flux.i;
      each.spectrum.rotation_measure = random.between(90, 130);
    }
    const Plan found = checked_plan();
    EXPECT_GT(found.size(), options.accuracy < 1e-4 ? 1 : 0);
    EXPECT_LT(direct_share(found), 0.2);
  });
}

TEST_F(Untidy, UnevenChannelsComeFromAComb) {
  sweep(24, [&] {
    std::vector<double>& hz = problem.observation.frequencies =
        even_channels(9e8, 2.345678901e6, 150);
    const int kind = random.one_of({0, 1, 2, 3});
    if (kind == 0)
      std::ranges::transform(hz, hz.begin(), [](float it) { return it + 3e3F * std::sin(it); });
    if (kind == 1) std::erase_if(hz, [&](double) { return random.between(0, 1) < 0.2; });
    for (std::size_t index = 0; index < hz.size(); ++index) {
      if (kind == 2) hz[index] += 3.3e6 * std::floor(static_cast<double>(index) / 10);
      if (kind == 3) hz[index] = random.between(1e9, 1.5e9);
    }
    if (random.one_of({false, true})) std::ranges::reverse(hz);
    problem.uvw = random.uvw(problem.rows(), kind == 2 ? 100 : random.one_of({100.0, 1e4}));
    add(190, 0.004, {random.one_of({0.0, 0.3}), 0});
    if (random.one_of({false, true})) give_power_laws();
    options.method = Method::delay;
    const Plan found = checked_plan();
    ASSERT_EQ(found.size(), 1);
    EXPECT_TRUE(found[0].parts[0].delay.value().comb);
    EXPECT_EQ(direct_share(found), 0);
  });
}

TEST_F(Untidy, ACombServesChannelsThatAreOnlyAFewRoundingsApart) {
  isa = &cpu::available_isas().front();
  options = {.method = Method::delay, .accuracy = 1e-11};
  problem.uvw = random.uvw(7, 400);
  add(1000, 0.1);
  for (const double hz : {1e-6, 1.2e-6, 1.5e-6, 2e-6}) {
    problem.observation.frequencies = {1e9, 1e9 + hz, 1e9};
    EXPECT_TRUE(checked_plan()[0].parts[0].delay.value().comb);
  }
}

TEST_F(Untidy, ABlockThatIsUnlikeTheTypicalRowsGetsItsOwnComb) {
  problem = {.observation = {{}, even_channels(1e9, 2e6, 200)}, .uvw = random.uvw(400, 2e4)};
  for (double& hz : problem.observation.frequencies) hz += random.within(5e5);
  add(1000, 0.01);
  const auto sources = std::make_shared<Sources>(problem.sources());
  const auto given = [&](std::vector<std::array<double, 3>> typical) {
    const auto planner = std::make_shared<BlockPlanner>(
        sources, IndexRange{0, 200}, Options{.memory = 1000, .typical_uvw = std::move(typical)},
        cpu::Cores{1});
    return predict(*engine_of({.parts = {std::bind_front(&BlockPlanner::run, planner)}}), problem);
  };
  // The direct sum, which rows beyond a comb would get, rounds differently.
  EXPECT_TRUE(given({{1, 1, 1}}) == given(problem.typical_uvw()));
}

TEST_F(Untidy, OneGridServesNeighbouringWindowsButNotAnotherBand) {
  sweep(4, [&] {
    problem.observation.frequencies.clear();
    for (const double start : {1e9, 1.05e9, 1.12e9, 1.16e9, 5e9, 5.1e9}) {
      std::ranges::copy(even_channels(start, 3e6, 12),
                        std::back_inserter(problem.observation.frequencies));
    }
    add(5000, 0.001);
    const Plan found = checked_plan();
    EXPECT_EQ(found[0].channels.count, 48);
    EXPECT_EQ(found[0].parts[0].method, Method::grid);
  });
}

TEST_F(Untidy, WidthsThatDifferALittleShareARun) {
  sweep(16, [&] {
    add(150, 0.02);
    problem.smearing.bandwidth = true;
    const double difference = random.one_of({1e-13, 1e-6, 1e-4});
    for (std::size_t index = 0; index < problem.observation.frequencies.size(); ++index) {
      problem.observation.channel_widths.push_back(4e6 * (1 + random.within(difference)));
    }
    if (random.one_of({false, true})) give_power_laws();
    options.method = Method::delay;
    const Plan found = checked_plan();
    if (options.accuracy < 1e-8 && difference > 1e-6) return;  // Two widths are too few.
    EXPECT_EQ(found.size(), 1);
    EXPECT_EQ(direct_share(found), 0);
    options.method = Method::grid;
    for (double& metres : problem.uvw) metres *= random.one_of({1e-3, 0.1});
    checked_plan();
  });
}

TEST_F(Untidy, GaussiansOfEveryShapeShareAGridWithPoints) {
  int shared = 0;
  int apart = 0;  // A grid for the largest Gaussians may not fit.
  sweep(24, [&] {
    const double field = random.one_of({1e-4, 0.004, 0.2});
    problem.uvw = random.uvw(problem.rows(), random.one_of({0.02, 1.5}) / field);
    problem.observation.correlations = {Correlation::xx, Correlation::xy};
    problem.observation.frequencies.resize(random.one_of({1, 48}));
    add(60, field, {random.one_of({0.0, field}), random.one_of({0.0, -0.3})});
    const double largest = field * random.one_of({1e-3, 0.03, 0.3});
    const bool absolute = random.one_of({false, true});
    for (Component& each : std::span(problem.model.components).first(50)) {
      const double major = largest * random.between(0.3, 1);
      each.shape = {ShapeKind::gaussian, major, major * random.one_of({0.0, 0.5, 1.0}),
                    random.within(pi), absolute};
      each.flux.u = random.within(each.flux.i);
    }
    if (random.one_of({false, true})) give_power_laws();
    options.method = Method::grid;
    const Plan found = checked_plan();
    const std::optional<GridPlan>& grid = found[0].parts[0].grid;
    (grid && grid->design.gaussian_kernel ? shared : apart) += 1;
  });
  EXPECT_GT(shared, 4 * apart);
}

TEST_F(Untidy, AGridOfGaussiansGivesTheSameBitsOnAnyNumberOfThreads) {
  sweep(2, [&] {
    problem.uvw = random.uvw(30, 400);
    add(100, 0.02);
    for (Component& each : problem.model.components) {
      each.shape = {ShapeKind::gaussian, random.between(0, 2e-3), random.between(0, 1e-3),
                    random.within(pi)};
    }
    options.method = Method::grid;
    const auto made = std::make_shared<Plan>(plan());
    ASSERT_GT(made->front().parts[0].grid.value().design.sky_side(1), 64);
    const auto on = [&](int threads) {
      return predict(*cpu::make_executor(std::make_shared<Sources>(problem.sources()), made,
                                         options.accuracy, {threads}),
                     problem);
    };
    EXPECT_TRUE(on(1) == on(3));
  });
}

}  // namespace
}  // namespace skymodel::test
