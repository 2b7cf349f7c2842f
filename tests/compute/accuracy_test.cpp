// The accuracy contract, on seeded random problems and on ones built to break it.

#include <algorithm>

#include "core/base/units.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {
namespace {

Component random_component(Random& random, const Direction& centre, double field, double beam,
                           bool polarised) {
  Component component = {.position = {random.within(field), random.within(field)},
                         .flux = {random.within(1) * random.one_of({1.0, 1.0, 1e-3, 30.0})}};
  if (random.one_of({false, true})) {
    component.position.origin = {centre.ra + random.within(2 * field),
                                 std::clamp(centre.dec + random.within(2 * field), -1.5, 1.5)};
  }
  const double flux = component.flux.i;
  if (polarised)
    component.flux = {flux, random.within(flux), random.within(flux), random.within(flux)};
  if (random.one_of({false, false, true})) {
    component.shape = {ShapeKind::gaussian, random.between(0, 2 * beam), random.between(0, beam),
                       random.within(pi)};
  }
  component.spectrum = random.one_of<Spectrum>(
      {{},
       {SpectralLaw::logarithmic, 1.4e9, {random.within(2)}},
       {SpectralLaw::logarithmic, 1e9, {random.within(1), random.within(1), random.within(1)}},
       {SpectralLaw::polynomial, 1.5e9, {random.within(flux), random.within(flux)}}});
  return component;
}

/// From 1 to 2 GHz: even, descending, in two windows, nearly even, or anywhere.
std::vector<double> random_channels(Random& random) {
  const std::size_t count = random.one_of({1, 2, 7, 33, 37, 64});
  const double step = random.one_of({1e9, 1e8, 1e5}) / static_cast<double>(count);
  std::vector<double> frequencies = even_channels(1e9, step, count);
  const int kind = random.one_of({0, 0, 1, 1, 2, 3, 4});
  if (kind == 1) std::ranges::reverse(frequencies);
  const double jitter = random.one_of({1e-4, 1.0, 60.0});
  for (std::size_t index = 0; index < count; ++index) {
    if (kind == 2 && index > count / 3)
      frequencies[index] = 2e9 - 0.7 * step * static_cast<double>(index);
    if (kind == 3) frequencies[index] += random.within(jitter);
    if (kind == 4) frequencies[index] = random.between(1e9, 2e9);
  }
  return frequencies;
}

/// Phases stay under 2000 turns, so that rounding in double is well below 1e-11.
Problem random_problem(unsigned seed) {
  using enum Correlation;
  Random random(seed);
  const double field = random.one_of({1e-5, 1e-2, 0.7});
  const double longest = random.one_of({1.0, 30.0}) / field;
  const Direction centre = {random.between(0, 2 * pi), random.within(1.4)};

  Problem problem = {.observation = {centre},
                     .uvw = random.uvw(random.one_of({1, 2, 15, 17, 27, 67}), longest)};
  problem.observation.correlations = random.one_of<std::vector<Correlation>>(
      {{i}, {xx, yy}, {xx, xy, yx, yy}, {rr, ll, rl, lr}, {lr}, {q, u, i}});
  problem.observation.pol_convention = random.one_of({PolConvention::average, PolConvention::sum});
  problem.observation.frequencies = random_channels(random);

  const bool polarised = random.one_of({false, true});
  problem.model.components.resize(random.one_of({1, 2, 31, 33, 131}));
  for (Component& component : problem.model.components) {
    component = random_component(random, centre, field, std::min(0.1 / longest, 1.0), polarised);
  }
  return problem;
}

/// The same, with every rarer thing that a component or an observation can have.
Problem elaborate_problem(unsigned seed) {
  Problem problem = random_problem(seed);
  Random random(seed + 1000);
  const double beam = 0.1 / std::hypot(problem.uvw[0], problem.uvw[1], problem.uvw[2]);
  problem.model.components.resize(std::min<std::size_t>(problem.model.components.size(), 70));
  for (Component& component : problem.model.components) {
    using enum ShapeKind;
    component.shape = {random.one_of({point, point, gaussian, disk, sphere, ring}),
                       std::min(beam * random.one_of({1e-4, 1.0, 20.0}), 6.0),
                       random.between(0, std::min(beam, 1.0)), random.within(pi),
                       random.one_of({false, true})};
    Spectrum& spectrum = component.spectrum;
    spectrum.rotation_measure = random.one_of({0.0, random.within(500)});
    spectrum.band_start = random.one_of({0.0, 0.0, 1.3e9});
    spectrum.band_end = random.one_of({spectrum.band_end, 1.6e9});
    if (spectrum.law == SpectralLaw::polynomial && random.one_of({false, true})) {
      spectrum.parameter = StokesParameter::u;
      component.flux = {.u = random.one_of({0.0, 1.0})};
    }
  }
  Observation& observation = problem.observation;
  observation.tracking = random.one_of({Tracking::sidereal, Tracking::drift_scan});
  // Without n - 1, only short baselines keep the phases small.
  if (beam > 1e-3 && random.one_of({false, true})) observation.tracking = Tracking::unprojected;
  problem.smearing = {random.one_of({false, true}), random.one_of({false, true})};
  for (std::size_t row = 0; row < problem.rows(); ++row) {
    problem.intervals.push_back(random.one_of({0.0, 2.0, 600.0}));
  }
  observation.channel_widths.resize(observation.frequencies.size(), random.one_of({1e3, 3e7}));
  observation.channel_widths.back() = random.one_of({1e3, 3e7});
  return problem;
}

class Accuracy : public EngineTest {
 protected:
  static unsigned seeds(unsigned usual) { return seed_count(usual * GetParam().share); }
};

/// Long sums, in which rounding errors could add up in step.
class Rounding : public EngineTest {};

std::vector<Variant> distinct_variants() {
  std::vector<Variant> variants = fast_variants();
  std::erase_if(variants, [](const Variant& variant) { return variant.repeats; });
  return variants;
}

TEST_P(Accuracy, HoldsOnRandomProblems) {
  constexpr std::array accuracies = {1e-2, 1e-3, 1e-4, 1e-5, 4e-6, 1e-6, 1e-8, 1e-11};
  for (unsigned seed = 0; seed < seeds(64); ++seed) {
    SCOPED_TRACE(seed);
    expect_contract(GetParam(), random_problem(seed), accuracies[seed % accuracies.size()]);
  }
}

TEST_P(Accuracy, HoldsWithEveryShapeSpectrumAndSmearing) {
  constexpr std::array accuracies = {1e-3, 4e-6, 1e-11};
  for (unsigned seed = 0; seed < seeds(24); ++seed) {
    SCOPED_TRACE(seed);
    expect_contract(GetParam(), elaborate_problem(seed), accuracies[seed % accuracies.size()]);
  }
}

TEST_P(Accuracy, HoldsAlongTheWholeProfileOfARoundShape) {
  allow_fallback({Method::factored, Method::delay, Method::grid});
  for (const ShapeKind kind : {ShapeKind::disk, ShapeKind::sphere, ShapeKind::ring}) {
    // One row, so that each channel's bound is on one value.
    Problem problem = {{{{.flux = {1}, .shape = {kind, 0.01, 0.01}}}}, {}, {3, 4, 0}};
    std::vector<double>& hz = problem.observation.frequencies = {1};
    while (hz.back() < 5e12)
      hz.push_back(hz.back() * (hz.back() > 1e10 && hz.back() < 4e10 ? 1.01 : 1.7));
    expect_contract(GetParam(), problem, 1e-12);
  }
}

TEST_P(Accuracy, HoldsWithManyRowsAndChannels) {
  allow_fallback({Method::grid});  // It would not fit in the memory.
  Problem problem = random_problem(3);
  problem.model.components.resize(2, problem.model.components.front());
  problem.observation.correlations = {Correlation::xx};
  problem.uvw = Random(1).uvw(267, 1e3);
  problem.observation.frequencies = even_channels(2e9, -7e5, 1031);
  expect_contract(GetParam(), problem, 1e-5);
}

TEST_P(Accuracy, HoldsWhenDelaysWrapManyTimes) {
  allow_fallback({Method::grid});  // It would not fit in the memory.
  Random random(4);
  Problem problem = {.observation = {Direction{1, 0.5}, even_channels(5e7, 1e5, 4099)},
                     .uvw = random.uvw(2, 1e4)};
  for (int index = 0; index < 9; ++index) {
    problem.model.components.push_back(
        {.position = {.origin = Direction{random.within(pi), random.within(1.5)}}, .flux = {1}});
  }
  expect_contract(GetParam(), problem, 4e-6);
  expect_contract(GetParam(), problem, 1e-9);
}

TEST_P(Accuracy, HoldsInEveryChannelOfASpectrumThatFadesOrCrossesZero) {
  Random random(5);
  for (const Spectrum& spectrum :
       {Spectrum{SpectralLaw::logarithmic, 1e9, {-9}}, Spectrum{SpectralLaw::polynomial, 1e9, {-2}},
        Spectrum{SpectralLaw::polynomial, 1e9, {-2.0001}}}) {
    Problem problem = {{{{.position = {0.01, 0.002}, .flux = {1}, .spectrum = spectrum}}},
                       {{}, even_channels(1e9, 2.5e7, 41)},
                       random.uvw(5, 1e3)};
    while (problem.model.components.size() < 70) {
      problem.model.components.push_back(
          {.position = {random.within(0.01), random.within(0.01)}, .flux = {1e-6}});
    }
    // The flux itself is rounded, by 1e-16 of the bright source's.
    for (const double accuracy : {1e-3, 1e-5, 1e-9}) expect_contract(GetParam(), problem, accuracy);
  }
}

TEST_P(Accuracy, HoldsBesideAZeroThatACrowdShares) {
  allow_fallback({Method::grid});
  Random random(6);
  Problem problem = {.observation = {{}, even_channels(1e9, 1e9 / 64, 65)},
                     .uvw = random.uvw(4, 300)};
  while (problem.model.components.size() < 40) {
    const double flux = random.between(0.5, 1);
    problem.model.components.push_back({{random.within(0.01), random.within(0.01)},
                                        {flux},
                                        {SpectralLaw::polynomial, 1e9, {-flux / (0.125 + 1e-8)}}});
  }
  expect_contract(GetParam(), problem, 1e-4);
}

TEST_P(Accuracy, HoldsForASmoothSourceThatIsResolvedOut) {
  // Its visibilities are nearly nothing, while it has 40 times the contract's scale at the low
  // frequencies that the delay grid aliases.
  Problem problem = {.observation = {{}, even_channels(1e9, 1e9 / 15, 16)},
                     .uvw = {400, 300, 0, -900, 50, 20, 350, -1000, 0}};
  for (int index = 0; index < 95 * 95; ++index) {
    const auto [x, y] = std::div(index, 95);
    problem.model.components.push_back(
        {.position = {3e-5 * x, 3e-5 * y},
         .flux = {std::exp(-((x - 47) * (x - 47) + (y - 47) * (y - 47)) / 260.0)}});
  }
  for (const double accuracy : {1e-2, 4e-6}) expect_contract(GetParam(), problem, accuracy);
}

TEST_P(Accuracy, HoldsWhenManyEqualFluxesAddUpInStep) {
  allow_fallback({Method::grid});  // It would not fit in the memory.
  Problem problem = {.observation = {{}, even_channels(1e9, 1e6, 4)},
                     .uvw = {0, 0, 0, 2e3, 900, 0}};
  problem.model.components.resize(8'000, {.flux = {0.1}});
  problem.model.components.push_back({.position = {0.1, 0.1}, .flux = {0.1}});
  expect_contract(GetParam(), problem, 4e-6);
}

TEST_P(Accuracy, HoldsAtVlbiPhases) {
  allow_fallback({Method::grid});  // It would not fit in the memory.
  Random random(1);
  Problem problem = {.observation = {Direction{1, 0.5}, {8.4e9, 4.3e10, 2.29e11, 2.295e11, 2.3e11}},
                     .uvw = random.uvw(40, 1e7)};
  for (int index = 0; index < 50; ++index) {
    problem.model.components.push_back(
        {.position = {random.within(1e-2), random.within(1e-2), Direction{1.001, 0.499}},
         .flux = {1}});
  }
  // Up to 1e8 turns, which a double holds to 1e-8 of a turn.
  expect_contract(GetParam(), problem, 4e-6);
  expect_contract(GetParam(), problem, 1e-11, 2 * pi * 1e8 * 0x1p-52);
}

TEST_P(Rounding, HoldsWithAMillionComponents) {
  Random random(2);
  Problem problem = {.observation = {{}, {1.4e9}}, .uvw = {0, 0, 0, 1, 2, 0, 900, -4000, 700}};
  problem.model.components.resize(1'000'000);
  for (Component& component : problem.model.components) {
    component = {.position = {random.within(0.01), random.within(0.01)}, .flux = {0.1}};
  }
  expect_contract(GetParam(), problem, 4e-6);
  problem.uvw.erase(problem.uvw.begin(),
                    problem.uvw.begin() + 6);  // Leave no large value to hide by.
  expect_contract(GetParam(), problem, 4e-6);
}

TEST_P(Rounding, HoldsWhenCoincidingComponentsCancel) {
  const Shape tiny = {ShapeKind::gaussian, 1e-9, 1e-9};
  const Shape large = {ShapeKind::gaussian, 3e-5, 2e-5};
  for (const auto& [first, second] : {std::pair<Shape, Shape>(), {Shape(), tiny}, {large, large}}) {
    for (const std::size_t count : {32, 20'000}) {
      Problem problem = {.observation = {{}, {1.4e9}}, .uvw = Random(3).uvw(16, 3e3)};
      auto& components = problem.model.components;
      components.resize(2 * count, {.position = {0.003, 0.002}, .flux = {0.1}, .shape = first});
      components.resize(3 * count, {.position = {0.003, 0.002}, .flux = {-0.2}, .shape = second});
      expect_contract(GetParam(), problem, 4e-6);
    }
  }
}

TEST_P(Accuracy, HoldsAtTheHorizon) {
  expect_contract(
      GetParam(),
      {{{{.position = {0.70710678, 0.70710678}, .flux = {1}}}}, {{}, {1e9}}, {1, 2, 300}}, 1e-11);
}

TEST_P(Accuracy, HoldsForFluxesBelowTheRangeOfFloat) {
  expect_contract(GetParam(),
                  {{{{.position = {0.01, 0}, .flux = {1e-50}}}}, {{}, {1e9}}, {123, 45, 6}}, 1e-5);
}

INSTANTIATE_TEST_SUITE_P(Fast, Accuracy, testing::ValuesIn(fast_variants()), variant_name);
INSTANTIATE_TEST_SUITE_P(Fast, Rounding, testing::ValuesIn(distinct_variants()), variant_name);

}  // namespace
}  // namespace skymodel::test
