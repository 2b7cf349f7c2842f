// Small inputs whose answers are known in closed form, through every engine.

#include "core/base/units.hpp"
#include "tests/compute/engines.hpp"

namespace skymodel::test {
namespace {

using Complex = std::complex<double>;
using enum Correlation;

/// At this frequency a metre is a wavelength.
constexpr double one_metre = speed_of_light;

class Equation : public EngineTest {
 protected:
  /// The answers are given to six places. Both accuracies are tried, for both precisions.
  static void expect(const Problem& problem, const Visibilities& want) {
    for (const double accuracy : {1e-5, 1e-9}) {
      const Visibilities got = predict(GetParam(), problem, accuracy);
      ASSERT_EQ(got.size(), want.size());
      for (std::size_t index = 0; index < got.size(); ++index) {
        EXPECT_LT(std::abs(got[index] - want[index]), 2e-6 * std::max(1.0, std::abs(want[index])))
            << "sample " << index << " is " << got[index] << ", not " << want[index];
      }
    }
  }

  static Problem one(Component component, std::vector<double> uvw, Direction centre = {}) {
    if (component.flux.i == 0) component.flux.i = 1;
    return {{{component}}, {centre, {one_metre}}, std::move(uvw)};
  }

  static Problem at_centre(Component component, std::vector<double> frequencies,
                           std::vector<Correlation> correlations = {i}) {
    return {{{std::move(component)}},
            {{}, std::move(frequencies), std::move(correlations)},
            {30, 40, 5}};
  }
};

TEST_P(Equation, TheExponentIsPositive) {
  expect(one({.position = {.l = 0.001}}, {250, 0, 0}), {{0, 1}});
  expect(one({.position = {.m = 0.001}}, {0, 250, 0}), {{0, 1}});
}

TEST_P(Equation, AGaussianHasFullWidthsAndAnAngleFromNorthThroughEast) {
  const Shape shape = {ShapeKind::gaussian, 20 * arcsecond, 10 * arcsecond, 30 * degree};
  expect(one({.shape = shape}, {3000, 4000, 0}), {0.437049});
}

TEST_P(Equation, RoundShapesHaveFullWidths) {
  allow_fallback({Method::factored, Method::delay, Method::grid});
  // Transformed values, and first zeros, at x = pi times the width times the baseline.
  const auto at = [](ShapeKind kind, double x) {
    return one({.shape = {kind, 1e-3, 1e-3}}, {0.6e3 * x / pi, 0.8e3 * x / pi, 0});
  };
  expect(at(ShapeKind::ring, 1), {0.765198});
  expect(at(ShapeKind::ring, 2.404826), {0});
  expect(at(ShapeKind::ring, 15), {-0.014224});
  expect(at(ShapeKind::disk, 1), {0.880101});
  expect(at(ShapeKind::disk, 3.831706), {0});
  expect(at(ShapeKind::sphere, pi), {3 / (pi * pi)});
  expect(at(ShapeKind::sphere, 4.493409), {0});
  expect(at(ShapeKind::sphere, 0), {1});
}

TEST_P(Equation, AnAbsoluteOrientationFollowsTrueNorth) {
  // A line is unresolved only by a baseline at right angles to it.
  const auto line = [](bool absolute, double angle_from_m) {
    return one({.position = {.origin = Direction{30 * degree, 80 * degree}},
                .shape = {ShapeKind::gaussian, 0.01, 0, 0, absolute}},
               {200 * std::cos(angle_from_m), -200 * std::sin(angle_from_m), 0}, {0, 80 * degree});
  };
  const auto size = [](const Problem& problem) {
    return std::abs(predict(GetParam(), problem, 1e-9).front());
  };
  EXPECT_NEAR(size(line(true, -29.51 * degree)), 1, 1e-6);
  EXPECT_LT(size(line(true, 0)), 0.1);
  EXPECT_NEAR(size(line(false, 0)), 1, 1e-6);
}

TEST_P(Equation, AnAbsoluteShapeIsForeshortened) {
  // Ninety degrees east of the centre, east is along minus w.
  const Component source = {.position = {.origin = Direction{90 * degree, 0}},
                            .shape = {ShapeKind::gaussian, 0.01, 0.01, 0, true}};
  expect(one(source, {50, 0, 0, 0, 0, 50}), {1, 0.410686});
}

TEST_P(Equation, UnprojectedRowsHaveNoMinusOne) {
  Problem problem = one({}, {0, 0, 0.25});
  problem.observation.tracking = Tracking::unprojected;
  expect(problem, {{0, 1}});
}

TEST_P(Equation, BandwidthSmearingKeepsItsSign) {
  // A delay of 1.5 microseconds, and a whole number of turns.
  Problem problem = {{{{.position = {.l = 0.5}, .flux = {1}}}},
                     {.frequencies = {1e8}, .channel_widths = {1e6}},
                     {3e-6 * speed_of_light, 0, 0},
                     {.bandwidth = true}};
  expect(problem, {-0.212207});
}

TEST_P(Equation, SmearingIsTheMeanOverTheChannelAndTheInterval) {
  allow_fallback({Method::grid});
  constexpr double dec = 0.7;
  constexpr double seconds = 4;
  constexpr double hz = 1e9;
  constexpr double width = 2e4;
  constexpr int steps = 120;
  const Direction source = {0.4, 0.5};
  const std::array<double, 3> baseline = {2100, -1900, 800};  // Fixed to the ground.
  const auto path_towards = [&](double hour_angle, double declination) {
    const auto [x, y, z] = baseline;
    return (x * std::cos(hour_angle) - y * std::sin(hour_angle)) * std::cos(declination) +
           z * std::sin(declination);
  };
  const std::vector uvw = {baseline[1], path_towards(0, dec + pi / 2), path_towards(0, dec)};

  for (const Tracking tracking :
       {Tracking::sidereal, Tracking::drift_scan, Tracking::unprojected}) {
    Complex mean = 0;
    for (int step = 0; step < steps * steps; ++step) {
      const auto [moment, part] = std::div(step, steps);
      const double turned = ((moment + 0.5) / steps - 0.5) * seconds * 2 * pi / 86164.1;
      const double frequency = hz + ((part + 0.5) / steps - 0.5) * width;
      double path = path_towards(turned - source.ra, source.dec);
      if (tracking == Tracking::sidereal) path -= path_towards(turned, dec);
      if (tracking == Tracking::drift_scan) path -= path_towards(0, dec);
      mean += std::polar(1.0, 2 * pi * path * frequency / speed_of_light) / (1.0 * steps * steps);
    }
    const Problem problem = {{{{.position = {.origin = source}, .flux = {1}}}},
                             {Direction{0, dec}, {hz}, {i}, {}, {width}, tracking},
                             uvw,
                             {true, true},
                             {seconds}};
    EXPECT_LT(std::abs(mean), 0.99);
    // The phase's curvature in time, which the two sincs leave out, is up to 1e-4 here.
    EXPECT_LT(std::abs(predict(GetParam(), problem, 1e-9).front() - mean), 1e-4) << mean;
  }
}

TEST_P(Equation, AResolvedGaussianVanishes) {
  expect(one({.shape = {ShapeKind::gaussian, degree, degree}}, {1e9, 1e9, 0}), {0});
}

TEST_P(Equation, ADeclinationJustSouthOfZeroIsSouth) {
  expect(one({.position = {.origin = Direction{0, -0.5 * degree}}}, {0, 25, 0}),
         {{0.198704, -0.980060}});
}

TEST_P(Equation, RightAscensionWrapsAtZeroHours) {
  for (const double ra : {-0.5 * degree, 359.5 * degree}) {
    expect(one({.position = {.origin = Direction{ra, 0}}}, {10, 0, 0}, {0.5 * degree, 0}),
           {std::polar(1.0, 2 * pi * 10 * -0.01745241)});
  }
}

TEST_P(Equation, AVlbiPhaseKeepsItsFraction) {
  expect(one({.position = {.l = std::sin(degree)}}, {1e7, 0, 0}), {{0.919312, 0.393528}});
}

TEST_P(Equation, NMinusOneSurvivesATinyOffset) {
  expect(one({.position = {.l = 1e-4}}, {0, 0, 1e7}), {std::polar(1.0, -0.314159)});
}

TEST_P(Equation, NIsNegativeBehindTheCentre) {
  expect(one({.position = {.origin = Direction{120 * degree, 0}}}, {0, 0, 0.5}), {{0, 1}});
}

TEST_P(Equation, OffsetsAreReprojectedFromTheirOwnOrigin) {
  // From (90, 0), a step of 30 degrees north is (90, 30): l = cos 30, m = sin 30 and n = 0.
  const Component source = {.position = {0, 0.5, Direction{90 * degree, 0}}};
  expect(one(source, {1, 0, 0, 0, 0.5, 0, 0, 0, 0.25}),
         {std::polar(1.0, pi * std::sqrt(3.0)), {0, 1}, {0, -1}});
}

TEST_P(Equation, AnyOriginAgreesWithUnitVectors) {
  const auto axes = [](double ra, double dec) {
    return std::array<std::array<double, 3>, 3>{
        {{-std::sin(ra), std::cos(ra), 0},
         {-std::sin(dec) * std::cos(ra), -std::sin(dec) * std::sin(ra), std::cos(dec)},
         {std::cos(dec) * std::cos(ra), std::cos(dec) * std::sin(ra), std::sin(dec)}}};
  };
  const std::array offset = {0.3, -0.4, std::sqrt(0.75)};
  Visibilities want;
  for (const auto& to : axes(5.9, -0.7)) {
    double cosine = 0;
    for (std::size_t k = 0; k < 9; ++k)
      cosine += to[k % 3] * axes(0.8, 0.2)[k / 3][k % 3] * offset[k / 3];
    want.push_back(std::polar(1.0, 2 * pi * cosine));
  }
  expect(
      one({.position = {0.3, -0.4, Direction{0.8, 0.2}}}, {1, 0, 0, 0, 1, 0, 0, 0, 1}, {5.9, -0.7}),
      want);
}

TEST_P(Equation, AMilliarcsecondFromTheCentreKeepsItsDigits) {
  constexpr double step = 0x1p-28;
  const Problem problem =
      one({.position = {.origin = Direction{1, 0.75 + step}}}, {0, 15 * 0x1p28, 0}, {1, 0.75});
  EXPECT_LT(std::abs(predict(GetParam(), problem, 1e-11).front() - 1.0), 1e-12);
}

TEST_P(Equation, ABrightSourceFarFromTheCentreCounts) {
  const Component source = {.position = {.origin = Direction{0, 85 * degree}}, .flux = {5000}};
  expect(one(source, {0, 2, 0}), {std::polar(5000.0, 4 * pi * std::sin(85 * degree))});
}

TEST_P(Equation, LogarithmicTermsUseNaturalLogarithms) {
  expect(at_centre({.flux = {1}, .spectrum = {SpectralLaw::logarithmic, 1e9, {-0.7, -0.2}}}, {2e9}),
         {0.559175});
}

TEST_P(Equation, ANegativeFluxCanHaveASpectralIndex) {
  expect(
      at_centre({.flux = {-2}, .spectrum = {SpectralLaw::logarithmic, 1e9, {-0.7}}}, {2e9}, {i, q}),
      {-1.231144, 0});
}

TEST_P(Equation, PolynomialTermsAreInJansky) {
  const Spectrum spectrum = {SpectralLaw::polynomial, 1e9, {-1, 0.5}};
  expect(at_centre({.flux = {2, 1}, .spectrum = spectrum}, {1.5e9}, {i, q}), {1.625, 0.8125});
  expect(at_centre({.flux = {0}, .spectrum = spectrum}, {1.5e9}), {-0.375});
}

TEST_P(Equation, APolynomialMayBeInAnotherParameter) {
  const Spectrum spectrum = {SpectralLaw::polynomial, 1e9, {-1, 0.5}, StokesParameter::q};
  expect(at_centre({.flux = {0, 2}, .spectrum = spectrum}, {1.5e9}, {i, q}), {0, 1.625});
  expect(at_centre({.spectrum = spectrum}, {1.5e9}, {xx, yy}), {-0.375, 0.375});
}

TEST_P(Equation, FaradayRotationTurnsQIntoU) {
  const Component source = {.flux = {1, 0.1}, .spectrum = {.rotation_measure = 10}};
  expect(at_centre(source, {1e9}, {i, q, u}), {1, -0.022478, 0.097441});
  // U is needed for Q, though no correlation holds it.
  expect(at_centre({.flux = {1, 0, 0.1}, .spectrum = source.spectrum}, {1e9}, {xx}), {0.902559});
}

TEST_P(Equation, ABandHasItsStartButNotItsEnd) {
  expect(at_centre({.flux = {1}, .spectrum = {.band_start = 2e9, .band_end = 3e9}},
                   {1e9, 2e9, 2.5e9, 3e9}),
         {0, 1, 1, 0});
}

TEST_P(Equation, ChannelsMayBeUnevenAndDescend) {
  expect(at_centre({.flux = {1}, .spectrum = {SpectralLaw::logarithmic, 1e9, {-1}}},
                   {1e9, 1.1e9, 2e9, 1.6e9, 1.25e9}),
         {1, 0.909091, 0.5, 0.625, 0.8});
}

TEST_P(Equation, StokesParametersGoToTheRightCorrelations) {
  const Component source = {.flux = {10, 3, 2, 1}};
  expect(at_centre(source, {1e9}, {xx, xy, yx, yy}), {13, {2, 1}, {2, -1}, 7});
  expect(at_centre(source, {1e9}, {rr, rl, lr, ll}), {11, {3, 2}, {3, -2}, 9});
  expect(at_centre(source, {1e9}, {v, u, q, i}), {1, 2, 3, 10});
  expect(at_centre({.flux = {1, -0.2}}, {1e9}, {xx, yy}), {0.8, 1.2});
}

TEST_P(Equation, StokesIGoesOnlyToParallelHands) {
  expect(at_centre({.flux = {1}}, {1e9}, {xx, yy, xy, yx, rr, ll, rl, lr, i, q, u, v}),
         {1, 1, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0});
  expect(at_centre({.flux = {1}}, {1e9}, {xy}), {0});
}

TEST_P(Equation, TheSumConventionHalvesFeedCorrelationsOnly) {
  Problem problem = at_centre({.flux = {1, 0, 0.2}}, {1e9}, {xx, xy, ll, i});
  problem.observation.pol_convention = PolConvention::sum;
  expect(problem, {0.5, 0.1, 0.5, 1});
}

TEST_P(Equation, EachRowHasItsOwnAntennasFeeds) {
  Problem problem = at_centre({.flux = {10, 3, 2, 1}}, {1e9}, {xx, yy, xy, rr, rl, q});
  problem.observation.antennas = {{}, {.feed_angles = {pi / 4, 3 * pi / 4, pi / 4, pi / 4}}};
  problem.uvw = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  problem.antennas = {0, 0, 1, 1, 0, 1};
  const Complex j(0, 1);
  const double half = std::sqrt(0.5);
  // clang-format off
  expect(problem, {13, 7, 2.0 + j, 11, 3.0 + 2.0 * j, 3,
                   12, 8, -3.0 + j, 11, 2.0 - 3.0 * j, 3,
                   half * (15.0 + j), half * (5.0 + j), half * (-11.0 + j),
                   half * (11.0 + 11.0 * j), half * (5.0 - j), 3});
  // clang-format on

  // Unlike feeds let Stokes I into a cross-hand.
  problem.model.components[0].flux = {10};
  problem.observation.correlations = {yx};
  expect(problem, {0, 0, 10 * half});
}

TEST_P(Equation, EachRowUsesItsOwnUvw) {
  expect(one({.position = {.l = 0.001}}, {250, 0, 0, 250, 0, 0, 750, 0, 0}),
         {{0, 1}, {0, 1}, {0, -1}});
}

TEST_P(Equation, AnEmptySkyIsZero) {
  allow_no_kernel();
  expect({{}, {{}, {1e9, 2e9}}, {1, 2, 3}}, {0, 0});
}

TEST_P(Equation, AZeroBaselineIsExactlyReal) {
  allow_no_kernel();  // The layered methods store the total flux.
  Problem problem = one({.position = {0.01, 0.02}}, {0, 0, 0});
  EXPECT_EQ(predict(GetParam(), problem, 1e-5).front(), Complex(1, 0));
  problem.model.components.resize(200, problem.model.components.front());
  const Complex total = predict(GetParam(), problem, 1e-5).front();
  EXPECT_NEAR(total.real(), 200, 2e-3);
  EXPECT_EQ(total.imag(), 0);
}

TEST_P(Equation, OperationsWorkOnStridedFloatRecords) {
  allow_fallback({Method::grid});  // On a GPU it needs the rows at planning.
  struct Sample {
    std::complex<float> value;
    float weight;
  };
  struct Record {
    std::array<float, 3> uvw;  // In kilometres.
    std::array<Sample, 2> channels;
  };
  const Sample three = {3, 7};
  std::array<Record, 2> records = {{{{0.25, 0, 0}, {three, three}}, {{NAN, 0, 0}, {three, three}}}};
  const VisibilityBlock block = {
      .uvw = View<const float, 2>(records[0].uvw.data(), {2, 3}, {sizeof(Record), sizeof(float)}),
      .data = View<std::complex<float>, 3>(&records[0].channels[0].value, {2, 2, 1},
                                           {sizeof(Record), sizeof(Sample), 0}),
      .uvw_to_metres = 1000,
      .first_channel = 1};
  const auto engine = GetParam().make(
      {{{{.position = {.l = 0.001}, .flux = {1}}}}, {{}, {5e9, one_metre, 2 * one_metre}}}, 1e-5);

  const auto expect_after = [&](Operation operation, Complex first, Complex second) {
    run(*engine, block, operation);
    EXPECT_LT(std::abs(Complex(records[0].channels[0].value) - first), 2e-6);
    EXPECT_LT(std::abs(Complex(records[0].channels[1].value) - second), 2e-6);
    EXPECT_EQ(records[0].channels[0].weight, 7);
    EXPECT_EQ(records[1].channels[1].value, three.value) << "a row with no uvw must not change";
  };
  expect_after(Operation::subtract, {3, -1}, 4);
  expect_after(Operation::add, 3, 3);
  expect_after(Operation::predict, {0, 1}, -1);
}

INSTANTIATE_TEST_SUITE_P(Reference, Equation, testing::Values(reference_variant()), variant_name);
INSTANTIATE_TEST_SUITE_P(Fast, Equation, testing::ValuesIn(fast_variants()), variant_name);

}  // namespace
}  // namespace skymodel::test
