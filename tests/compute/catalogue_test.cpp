// Shapelets, listed spectra and a spectrum for each Stokes parameter, through every engine.

#include <algorithm>

#include "core/base/units.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::test {
namespace {

Spectrum listed(FluxList list) {
  return {.law = SpectralLaw::list, .list = std::make_shared<FluxList>(std::move(list))};
}

Shape shapelet(double major, double minor, double angle, std::vector<ShapeletTerm> terms) {
  return {.kind = ShapeKind::shapelet,
          .major = major,
          .minor = minor,
          .position_angle = angle,
          .terms = std::make_shared<std::vector<ShapeletTerm>>(std::move(terms))};
}

void expect_values(const Variant& variant, const Problem& problem, const Visibilities& want) {
  for (const double accuracy : {1e-5, 1e-9}) {
    const Visibilities got = predict(variant, problem, accuracy);
    ASSERT_EQ(got.size(), want.size());
    for (std::size_t index = 0; index < got.size(); ++index) {
      EXPECT_LT(std::abs(got[index] - want[index]), 3 * accuracy * (1 + std::abs(want[index])))
          << "sample " << index << " is " << got[index] << ", not " << want[index];
    }
  }
}

Problem spectrum_at(const Component& component, std::vector<double> frequencies,
                    std::vector<Correlation> correlations = {Correlation::i}) {
  return {{{component}}, {{}, std::move(frequencies), std::move(correlations)}, {30, 40, 5}};
}

class ClosedForms : public EngineTest {
 protected:
  void SetUp() override {
    EngineTest::SetUp();
    allow_fallback({Method::factored, Method::delay, Method::grid});
  }
};

TEST_P(ClosedForms, AShapeletIsASumOfHermiteFunctions) {
  // With north as the major axis, the arguments are v / 1000 and -u / 2000.
  const double size = std::sqrt(2 * std::numbers::ln2) / pi / 1000;
  const auto check = [&](ShapeletTerm term, double u, double v, std::complex<double> want) {
    const Component it = {.flux = {1}, .shape = shapelet(size, size / 2, 0, {term})};
    expect_values(GetParam(), {{{it}}, {{}, {speed_of_light}}, {u, v, 0}}, {want});
  };
  const double gaussian = std::exp(-(0.7 * 0.7 + 0.4 * 0.4) / 2);
  const double third = (8 * 0.7 * 0.7 * 0.7 - 12 * 0.7) / std::sqrt(48.0);
  check({0, 0, 1}, 800, 700, gaussian);
  check({1, 0, 1}, 800, 700, {0, std::sqrt(2.0) * 0.7 * gaussian});
  check({0, 1, 2}, 800, 700, {0, -2 * std::sqrt(2.0) * 0.4 * gaussian});
  check({3, 0, 1}, 800, 700, {0, -third * gaussian});
  check({3, 1, 1}, 800, 700, -third * std::sqrt(2.0) * 0.4 * gaussian);
  // The chance of 50 heads in 100 tosses.
  check({100, 100, 1}, 0, 0, 0.0795892373871787);
  check({100, 99, 1}, 1e9, 1e9, 0);
}

TEST_P(ClosedForms, AProjectedShapeSeesW) {
  Component it = {.position = {0.6, 0}, .flux = {1}, .shape = {ShapeKind::gaussian, 0.1, 0.1}};
  it.shape.projected = true;
  // The baseline points at the source, and its path is a whole number of turns.
  expect_values(GetParam(), {{{it}}, {{}, {speed_of_light}}, {30, 0, 40}}, {1});
}

TEST_P(ClosedForms, AListOfPowerLawsFollowsTheIndexOfI) {
  using enum Correlation;
  const Component it = {.spectrum = listed({{1e8, 4e8, 9e8}, {{8, 4}, {4, 1}, {9, -3}}})};
  expect_values(GetParam(), spectrum_at(it, {0.25e8, 2.25e8, 4e8, 6e8, 18e8}, {i, q}),
                {16, 8, 16.0 / 3, 8.0 / 3, 4, 1, 6, 1.5, 18, -6});
  const Component crossing = {.spectrum = listed({{1e8, 2e8}, {{3, 1}, {-1, 2}}})};
  expect_values(GetParam(), spectrum_at(crossing, {1.5e8, 3e8}, {i, q}), {1, 1.5, -5, 3});
}

TEST_P(ClosedForms, OtherListsAreLinearNearestOrCubic) {
  const auto cubic = [](double x) { return 2 + x * (1 + x * (-0.5 + 0.05 * x)); };
  FluxList list;
  for (const double x : {1.0, 2.0, 4.0, 4.5, 7.0, 9.0}) {
    list.frequencies.push_back(x * 1e8);
    list.fluxes.push_back({cubic(x)});
  }
  const auto check = [&](Interpolation rule, const Visibilities& want) {
    list.interpolation = rule;
    expect_values(GetParam(), spectrum_at({.spectrum = listed(list)}, {1.25e8, 3e8, 8.5e8}), want);
  };
  check(Interpolation::spline, {cubic(1.25), cubic(3), cubic(8.5)});
  check(Interpolation::nearest, {cubic(1), cubic(2), cubic(9)});
  check(Interpolation::linear,
        {(3 * cubic(1) + cubic(2)) / 4, (cubic(2) + cubic(4)) / 2, (cubic(7) + 3 * cubic(9)) / 4});
}

TEST_P(ClosedForms, EachStokesParameterMayHaveItsOwnTerms) {
  using enum Correlation;
  Component it = {.flux = {8, 4, 2, 0}, .spectrum = {SpectralLaw::logarithmic, 1e9, {-1}}};
  it.spectrum.polarised_terms =
      std::make_shared<Spectrum::PolarisedTerms>(Spectrum::PolarisedTerms{{{2}, {}, {0.5}}});
  expect_values(GetParam(), spectrum_at(it, {2e9}, {i, q, u, v}), {4, 16, 2, 0});
  it.spectrum.law = SpectralLaw::polynomial;
  expect_values(GetParam(), spectrum_at(it, {2e9}, {i, q, u, v}), {7, 6, 2, 0.5});
}

Spectrum random_spectrum(Random& random, bool shared_frequencies) {
  if (random.one_of({false, false, true})) {
    Spectrum spectrum = {random.one_of({SpectralLaw::logarithmic, SpectralLaw::polynomial}),
                         1.2e9,
                         {random.within(1)}};
    spectrum.polarised_terms = std::make_shared<Spectrum::PolarisedTerms>(
        Spectrum::PolarisedTerms{{{random.within(1), random.within(1)}, {}, {random.within(1)}}});
    return spectrum;
  }
  using enum Interpolation;
  FluxList list = {.interpolation = random.one_of({power_law, power_law, linear, nearest, spline})};
  const int steps = shared_frequencies ? 4 : random.one_of({1, 2, 3, 9});
  for (int step = 0; step <= steps; ++step) {
    list.frequencies.push_back(
        0.9e9 + 1.2e9 * (step + (shared_frequencies ? 0 : random.within(0.05))) / steps);
    list.fluxes.push_back(
        {random.between(-0.2, 2), random.within(1), 0, random.one_of({0.0, 0.3})});
  }
  return listed(list);
}

Problem catalogue_problem(unsigned seed) {
  using enum Correlation;
  Random random(seed);
  Problem problem = {.observation = {Direction{1, -0.5}, even_channels(1e9, 2.5e7, 40)},
                     .uvw = random.uvw(random.one_of({3, 17}), 300)};
  problem.observation.correlations =
      random.one_of<std::vector<Correlation>>({{i}, {xx, xy, yx, yy}});
  if (seed % 4 == 3) {
    problem.smearing.bandwidth = true;
    problem.observation.channel_widths.assign(40, 1e6);
  }
  problem.model.components.resize(random.one_of({3, 37}));
  for (Component& it : problem.model.components) {
    it = {{random.within(0.05), random.within(0.05)},
          {1, random.within(1), random.within(1), random.within(1)},
          random_spectrum(random, seed % 2 == 0)};
    it.spectrum.rotation_measure = random.one_of({0.0, 20.0});
    if (random.one_of({false, true})) it.shape = {ShapeKind::gaussian, 4e-4, 2e-4, 1, false, true};
  }
  for (Component& it : std::span(problem.model.components).first(2)) {
    std::vector<ShapeletTerm> terms(random.one_of({1, 20}));
    const int order = random.one_of({3, 100});
    const auto draw = [&] { return static_cast<int>(random.between(0, order + 1)); };
    for (ShapeletTerm& term : terms) term = {draw(), draw(), random.within(1)};
    it.shape = shapelet(random.between(0, 4e-3), 5e-4, random.within(pi), terms);
    it.shape.absolute = random.one_of({false, true});
  }
  return problem;
}

class CatalogueAccuracy : public EngineTest {};

TEST_P(CatalogueAccuracy, HoldsOnRandomProblems) {
  constexpr std::array accuracies = {1e-3, 4e-6, 1e-11};
  for (unsigned seed = 0; seed < std::max(1U, seed_count(12 * GetParam().share)); ++seed) {
    SCOPED_TRACE(seed);
    expect_contract(GetParam(), catalogue_problem(seed), accuracies[seed % accuracies.size()]);
  }
}

TEST_P(CatalogueAccuracy, HoldsForALineOneChannelWide) {
  Random random(1);
  Problem problem = {.observation = {{}, even_channels(1e9, 1e5, 200)}, .uvw = random.uvw(3, 300)};
  problem.model.components.resize(120);
  for (Component& it : problem.model.components)
    it = {{random.within(0.01), random.within(0.01)}, {1}};
  problem.model.components[7].spectrum = listed(
      {{1e9, 1.0099e9, 1.01e9, 1.0101e9, 2e9}, {{1}, {1}, {50}, {1}, {1}}, Interpolation::linear});
  expect_contract(GetParam(), problem, 1e-5);
}

std::vector<Variant> variants_and_reference() {
  std::vector<Variant> variants = fast_variants();
  variants.push_back(reference_variant());
  return variants;
}

INSTANTIATE_TEST_SUITE_P(Engines, ClosedForms, testing::ValuesIn(variants_and_reference()),
                         variant_name);
INSTANTIATE_TEST_SUITE_P(Engines, CatalogueAccuracy, testing::ValuesIn(fast_variants()),
                         variant_name);

}  // namespace
}  // namespace skymodel::test
