// The accuracy tests would pass if everything went to the direct sum. These show that it does not.

#include "engine/layout.hpp"

#include <fmt/core.h>

#include "engine/mixture.hpp"
#include "engine/planner.hpp"
#include "tests/compute/dice.hpp"
#include "tests/compute/engines.hpp"

namespace skymodel::test {
namespace {

class LayoutTest : public testing::Test {
 protected:
  void add(int count, const Spectrum& spectrum = {}, const Shape& shape = {}) {
    for (int index = 0; index < count; ++index) {
      problem.model.components.push_back(
          {{dice.within(0.01), dice.within(0.01)}, {dice.between(0, 1)}, spectrum, shape});
    }
  }

  Layout layout(const Options& options = {}) const {
    return lay_out(problem.sources(), 0, problem.observation.frequencies.size(), options);
  }

  /// "channels: method sources, ...; ..."
  std::string outline(const Options& options = {}) const {
    std::string text;
    for (const Segment& segment : layout(options)) {
      text += fmt::format("{}{}:", text.empty() ? "" : "; ", segment.count);
      for (const Part& part : segment.parts)
        text += fmt::format(" {} {}", to_string(part.method), part.sources);
    }
    return text;
  }

  void expect_right_on_grids(double accuracy) const {
    const auto make = [&](const Problem&, double) {
      auto engine = std::make_unique<Mixture>(
          std::make_shared<Sources>(problem.sources()),
          Options{
              .method = Method::grid, .accuracy = accuracy, .typical_uvw = problem.typical_uvw()},
          cpu::Cores{2});
      for (const Part& part : engine->layout().front().parts) EXPECT_EQ(part.grid.value().share, 1);
      return engine;
    };
    expect_contract({"", make}, problem, accuracy);
  }

  Dice dice{1};
  Problem problem = {.observation = {Direction{1, 0.5}, even_channels(1.3e9, 2e5, 512)}};
};

TEST_F(LayoutTest, FewSourcesAreFactoredAndManyGoByDelay) {
  add(30);
  EXPECT_EQ(outline(), "512: factored 30");
  add(2000);
  EXPECT_EQ(outline(), "512: delay 2030");
  EXPECT_EQ(outline({.threads = 64}), "512: delay 2030");
  EXPECT_EQ(outline({.accuracy = 1e-11}), "512: delay 2030");
  EXPECT_EQ(outline({.method = Method::factored}), "512: factored 2030");
  EXPECT_EQ(outline({.method = Method::direct}), "512: direct 2030");
}

TEST_F(LayoutTest, EachKindOfSourceGoesToAMethodThatCanTakeIt) {
  add(1000, {SpectralLaw::polynomial, 1.4e9, {0.1, 0.2, 0.3}});
  add(2000, {SpectralLaw::logarithmic, 1.4e9, {-0.7}}, {ShapeKind::gaussian, 1e-4, 1e-5});
  add(2, {}, {ShapeKind::disk, 1e-4, 1e-4});
  problem.model.components.push_back({.flux = {1, 0.1}, .spectrum = {.rotation_measure = 1e4}});
  problem.observation.correlations = {Correlation::xx};
  EXPECT_EQ(outline(), "512: delay 1000 delay 2000 direct 3");
  EXPECT_EQ(layout().front().parts.front().expansion.rank(), 4);
}

TEST_F(LayoutTest, WindowsAndStepsAreRunsOfTheirOwn) {
  add(1000, {.band_end = 1.32e9});
  add(1500, {.band_start = 1.32e9});
  const auto descending = even_channels(1.6e9, -1e5, 300);
  problem.observation.frequencies.insert(problem.observation.frequencies.end(), descending.begin(),
                                         descending.end());
  EXPECT_EQ(outline(), "100: delay 1000; 412: delay 1500; 300: delay 1500");
}

TEST_F(LayoutTest, UnevenChannelsAndTinyJobsAreDirect) {
  add(1000);
  problem.observation.frequencies.resize(16);
  EXPECT_EQ(outline({.expected_rows = 3}), "16: direct 1000");
  for (double& frequency : problem.observation.frequencies) frequency = dice.between(1e9, 2e9);
  EXPECT_EQ(outline(), "16: direct 1000");
}

TEST_F(LayoutTest, NearlyEvenChannelsAndSmearingServeOnlyShortRows) {
  add(1000);
  const auto takes = [&](double metres) {
    return layout().front().parts.front().expansion.accepts({metres, 0, 0, 10});
  };
  EXPECT_TRUE(takes(1e7));
  problem.smearing.time = true;
  EXPECT_TRUE(takes(1e4));
  EXPECT_FALSE(takes(1e5));
  for (double& frequency : problem.observation.frequencies) frequency += dice.within(0.1);
  EXPECT_TRUE(takes(100));
  EXPECT_FALSE(takes(1e4));
}

TEST_F(LayoutTest, ALooserAccuracyIsLessWork) {
  add(1000, {SpectralLaw::logarithmic, 1.4e9, {-0.7}});
  double last = INFINITY;
  for (const double accuracy : {1e-11, 1e-8, 1e-5, 1e-2}) {
    const double seconds = seconds_per_row(layout({.accuracy = accuracy}));
    EXPECT_LT(seconds, last) << accuracy;
    last = seconds;
  }
}

TEST_F(LayoutTest, AGridTakesTheShortRowsThatFitAndTheRestGoByDelay) {
  add(20'000);
  problem.observation.frequencies.resize(16);
  Options options;
  for (int row = 0; row < 100; ++row) {
    const double metres = row < 80 ? 500 : 1e5;
    options.typical_uvw.push_back({dice.within(metres), dice.within(metres), dice.within(metres)});
  }
  const Part part = layout(options).front().parts.front();
  EXPECT_EQ(part.method, Method::delay);
  EXPECT_EQ(part.grid.value().share, 0.8);
  EXPECT_EQ(main_method(layout(options)), Method::grid);

  Options cramped = options;
  cramped.method = Method::grid;
  cramped.memory = part.grid->bytes / 2;
  EXPECT_LE(layout(cramped).front().parts.front().grid.value().bytes, cramped.memory);
  options.expected_rows = 10;
  EXPECT_FALSE(has_grid(layout(options)));
}

TEST_F(LayoutTest, AGridKeepsTheContractAcrossManyPlanesAndOffCentre) {
  problem.observation.frequencies = {1e8, 1.1e8, 1.37e8};
  problem.uvw = dice.uvw(40, 60);
  for (const auto& [centre, size] : {std::pair(0.0, 0.4), {0.5, 0.05}, {0.1, 1e-4}}) {
    problem.model.components.resize(200);
    for (Component& component : problem.model.components) {
      component = {{centre + dice.within(size), dice.within(size) - centre}, {dice.within(1)}};
    }
    for (const double accuracy : {1e-2, 1e-5, 1e-11}) expect_right_on_grids(accuracy);
  }
}

TEST_F(LayoutTest, AGridKeepsTheContractOnVlbiBaselinesFarFromTheCentre) {
  problem.observation.frequencies = even_channels(8.4e9, 8e6, 13);
  problem.uvw = dice.uvw(20, 8e6);
  problem.model.components.resize(200);
  for (Component& component : problem.model.components) {
    component = {{2e-3 + dice.within(5e-8), dice.within(5e-8)}, {dice.within(1)}};
  }
  for (const double accuracy : {1e-2, 1e-5, 1e-7}) expect_right_on_grids(accuracy);
}

TEST_F(LayoutTest, EachEllipseHasAGridAndSmearingIsAveragedOnIt) {
  add(20, {SpectralLaw::logarithmic, 1.4e9, {-0.7}});
  add(20, {}, {ShapeKind::gaussian, 3e-4, 1e-4, 0.5});
  add(20, {}, {ShapeKind::gaussian, 1e-3, 1e-3});
  problem.observation.frequencies = even_channels(1.3e9, 1e6, 40);
  problem.observation.channel_widths.assign(40, 1e6);
  problem.uvw = dice.uvw(10, 300);
  problem.intervals.assign(10, 60);
  for (const bool smeared : {false, true}) {
    problem.smearing = {smeared, smeared};
    EXPECT_EQ(
        layout({.method = Method::grid, .typical_uvw = problem.typical_uvw()})[0].parts.size(), 3);
    for (const double accuracy : {1e-4, 1e-9}) expect_right_on_grids(accuracy);
  }
}

TEST(SpreadingKernelTest, KeepsItsToleranceBetweenItsOwnSamples) {
  Dice dice(1);
  for (const auto& [oversampling, tolerance] :
       {std::pair(1.25, 1e-3), {2, 1e-7}, {2.5, 1e-13}, {8, 1e-5}}) {
    const auto kernel = SpreadingKernel::design(oversampling, tolerance, 12, false).value();
    for (int trial = 0; trial < 2000; ++trial) {
      const double t = dice.within(0.5);
      const double f = std::sin(dice.within(2)) / (2 * oversampling);
      std::complex<double> sum = 0;
      for (int tap = 0; tap < kernel.width(); ++tap) {
        sum += kernel.weight(tap, t) * std::polar(1.0, pi * f * (2 * tap - kernel.width() + 1));
      }
      ASSERT_LE(std::abs(kernel.correction(f) * sum - std::polar(1.0, 2 * pi * f * t)), tolerance);
    }
  }
}

}  // namespace
}  // namespace skymodel::test
