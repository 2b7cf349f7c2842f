// The adjoint, against its defining sum and against the prediction.

#include "skymodel/imager.hpp"

#include <gmock/gmock.h>

#include "core/base/units.hpp"
#include "engine/options.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/images.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

using testing::HasSubstr;

class ImagerTest : public DeviceTest {
 protected:
  using Picture = std::vector<double>;

  void observe(std::size_t rows, double longest) {
    uvw = random.uvw(rows, longest);
    data.resize(rows * observation.frequencies.size() * observation.correlations.size());
    for (auto& value : data) value = {random.between(-0.5, 1), random.within(1)};
    weights.resize(data.size());
    for (float& weight : weights) weight = static_cast<float>(random.between(0.1, 2));
    flags.assign(data.size(), 0);
  }

  VisibilityBlock block() {
    const std::array shape = {uvw.size() / 3, observation.frequencies.size(),
                              observation.correlations.size()};
    return {.uvw = View<const double, 2>(uvw.data(), {shape[0], 3}),
            .data = View<std::complex<double>, 3>(data.data(), shape),
            .flags = View<const std::uint8_t, 3>(flags.data(), shape),
            .weights = View<const float, 3>(weights.data(), shape)};
  }

  Picture image(bool psf = false) {
    Picture pixels(frame.width * frame.height);
    const Imager imager(frame, observation, options);
    const View<double, 2> view(pixels.data(), {frame.height, frame.width});
    total_weight = psf ? imager.add_psf(block(), view) : imager.add_dirty(block(), view);
    return pixels;
  }

  /// For data of Stokes I alone.
  double summed_pixel(double x, double y) const {
    const double l = frame.corner.l + x * frame.step_x[0] + y * frame.step_y[0];
    const double m = frame.corner.m + x * frame.step_x[1] + y * frame.step_y[1];
    const double square = l * l + m * m;
    double sum = 0;
    for (std::size_t index = 0; index < data.size() && square <= 1; ++index) {
      const double* const row = &uvw[index / observation.frequencies.size() * 3];
      const double path = row[0] * l + row[1] * m - row[2] * square / (1 + std::sqrt(1 - square));
      const double hz = observation.frequencies[index % observation.frequencies.size()];
      sum += weights[index] *
             (data[index] * std::polar(1.0, -2 * pi * path * hz / speed_of_light)).real();
    }
    return sum;
  }

  void expect_the_sum() {
    const Picture got = image();
    double error = 0;
    double power = 0;
    for (std::size_t y = 0; y < frame.height; ++y) {
      for (std::size_t x = 0; x < frame.width; ++x) {
        const double want = summed_pixel(static_cast<double>(x), static_cast<double>(y));
        error += std::pow(got[y * frame.width + x] - want, 2);
        power += want * want;
      }
    }
    EXPECT_LE(std::sqrt(error / power), options.accuracy);
  }

  /// A GPU adds the samples in any order.
  void expect_again(const Picture& want) {
    EXPECT_THAT(image(), testing::Pointwise(testing::DoubleNear(on_a_gpu() ? 1e-10 : 0), want));
  }

  Random random{1};
  Image frame = centred_frame(19, 22, 0.01);
  Observation observation = {Direction{1, 0.5}, {1e9, 1.3e9, 1.1e9}};
  Options options = {.device = tested_device, .threads = 2};
  std::vector<double> uvw;
  std::vector<std::complex<double>> data;
  std::vector<float> weights;
  std::vector<std::uint8_t> flags;
  double total_weight = 0;
};

TEST_F(ImagerTest, GivesTheDefiningSumAtEveryAccuracy) {
  for (const double cell : {1e-7, 1e-3, 0.02, 0.13}) {
    frame = centred_frame(random.one_of({16, 19}), random.one_of({1, 17, 22}), cell);
    if (cell == 0.02) frame = {11, 12, {0.3, -0.4}, {0.01, 0.02}, {-0.015, 0.01}};
    observe(15, 0.2 / cell);
    for (const double accuracy : {1e-2, 1e-5, 1e-8, 1e-11}) {
      SCOPED_TRACE(testing::Message() << cell << " " << accuracy);
      options.accuracy = accuracy;
      expect_the_sum();
    }
  }
}

TEST_F(ImagerTest, IsTheAdjointOfTheGridMethod) {
  frame = centred_frame(64, 50, 0.004);
  frame.corner.origin = Direction{1.05, 0.52};
  frame.coefficients[0] = {noise_pixels(random, frame)};
  options.method = Method::grid;
  options.accuracy = 1e-11;
  observe(200, 20);
  options.typical_uvw = Problem{.uvw = uvw}.typical_uvw();
  const Picture dirty = image();
  const auto observed = data;
  Predictor({.images = {frame}}, observation, options).predict(block());

  double among_pixels = 0;
  double among_samples = 0;
  for (std::size_t index = 0; index < dirty.size(); ++index)
    among_pixels += dirty[index] * (*frame.coefficients[0][0])[index];
  for (std::size_t index = 0; index < data.size(); ++index)
    among_samples += weights[index] * (observed[index] * std::conj(data[index])).real();
  EXPECT_NEAR(among_pixels / among_samples, 1, 1e-11);
}

TEST_F(ImagerTest, LongTransformsAreRightBothWays) {
  options.method = Method::grid;
  observe(4, 100);
  options.typical_uvw = Problem{.uvw = uvw}.typical_uvw();
  for (const bool tall : {false, true}) {
    frame = centred_frame(tall ? 2 : 1601, tall ? 1601 : 2, 1e-5);
    frame.coefficients[0] = {noise_pixels(random, frame)};
    expect_the_sum();
    const auto make = [&](const Problem& it, double) {
      return engine_of(plan_model(it.model, it.observation, options));
    };
    expect_contract({"", make}, {{.images = {frame}}, observation, uvw}, options.accuracy);
  }
}

TEST_F(ImagerTest, APointComesBackInJanskysWithAnyFeedsAndConvention) {
  using enum Correlation;
  const SkyModel point = {{{.position = {0.03, 0.05}, .flux = {2, 0, 0.5}}}};
  for (const PolConvention convention : {PolConvention::average, PolConvention::sum}) {
    for (const std::vector<Correlation>& correlations :
         {std::vector{i, u}, {xx, xy, yx, yy}, {ll}}) {
      observation.pol_convention = convention;
      observation.correlations = correlations;
      observe(30, 10);
      Predictor(point, observation, options).predict(block());
      const double peak = image()[(11 + 5) * frame.width + 9 - 3];
      EXPECT_NEAR(peak / total_weight, 2, 1e-4);
      const double centre = image(true)[11 * frame.width + 9];
      EXPECT_NEAR(centre / total_weight, 1, 1e-5);
    }
  }
}

TEST_F(ImagerTest, BadSamplesAreLeftOut) {
  observe(10, 10);
  const std::array spoilt = {0, 4, 7, 11, 27, 28, 29};
  for (const int index : spoilt) weights[index] = 0;
  const Picture want = image();
  const double weight = total_weight;

  for (const int index : spoilt) weights[index] = 1;
  flags[0] = flags[27] = flags[28] = flags[29] = 1;
  uvw.back() = NAN;
  data[4] = {1, INFINITY};
  weights[7] = -1;
  weights[11] = NAN;
  expect_again(want);
  EXPECT_EQ(total_weight, weight);

  flags[28] = 0;
  EXPECT_THAT(error_from([&] { image(); }), HasSubstr("row 9 has uvw"));
}

TEST_F(ImagerTest, BitsDependOnNeitherThreadsNorMemory) {
  frame = centred_frame(90, 100, 0.004);
  observe(300, 25);
  const Picture want = image();
  options.threads = 3;
  options.memory = 2 << 20;
  expect_again(want);
  options.memory = 1 << 10;
  EXPECT_THAT(error_from([&] { image(); }), HasSubstr("allow more memory"));
}

TEST_F(ImagerTest, WhatItCannotDoIsRefused) {
  observe(3, 10);
  const auto error = [&] { return error_from([&] { image(); }); };
  EXPECT_THAT(error_from([&] { Imager(frame, observation).add_dirty(block(), {}); }),
              HasSubstr("the geometry has 22 rows of 19"));
  observation.correlations = {Correlation::xy};
  EXPECT_THAT(error(), HasSubstr("a parallel hand"));
  observation.correlations = {Correlation::i};
  frame.corner.l = 3;
  EXPECT_THAT(error(), HasSubstr("beyond the horizon"));
  options.time_smearing = true;
  EXPECT_THAT(error(), HasSubstr("smearing"));
}

}  // namespace
}  // namespace skymodel::test
