// Images, as the reference and the validation take them.

#include <gmock/gmock.h>

#include "core/base/units.hpp"
#include "core/sky/image.hpp"
#include "core/sky/validate.hpp"
#include "cpu/reference.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/images.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

using testing::HasSubstr;

/// Three pixels by two, with the flux in the last, which is at l = 0.001 and m = 0.002.
Image last_pixel(float flux = 1) {
  Image image = {3, 2, {0.004, -0.003}, {-0.002, 0.001}, {0.001, 0.003}};
  image.coefficients[0] = {pixels_of({0, 0, 0, 0, 0, flux})};
  return image;
}

void expect_reference(const Problem& problem, const Visibilities& want) {
  const Visibilities got = predict(reference_variant(), problem, 0);
  ASSERT_EQ(got.size(), want.size());
  for (std::size_t index = 0; index < got.size(); ++index) {
    EXPECT_LT(std::abs(got[index] - want[index]), 1e-11) << index << ": " << got[index];
  }
}

TEST(Pixels, LieAlongTheStepsFromTheCorner) {
  const double quarter_turn_of_w = -0.25 * (1 + std::sqrt(1 - 5e-6)) / 5e-6;
  expect_reference({{.images = {last_pixel(2)}},
                    {{}, {speed_of_light}},
                    {250, 0, 0, 0, 250, 0, 0, 0, quarter_turn_of_w}},
                   {{0, 2}, {-2, 0}, {0, 2}});
}

TEST(Pixels, LieAboutTheirOrigin) {
  // On the equator, 30 degrees and 30 more are l = sin 60 and n = 1/2.
  Image image = {2, 1, {0, 0, Direction{40 * degree, 0}}, {0.5, 0}, {0, 0.5}};
  image.coefficients[0] = {pixels_of({0, 1})};
  expect_reference({{.images = {image}},
                    {Direction{10 * degree, 0}, {speed_of_light}},
                    {0.5 / std::sqrt(3), 0, 0, 0, 7, 0.5}},
                   {{0, 1}, {0, -1}});
}

TEST(Pixels, FollowTheirPolynomialsWithinTheBandAndAddToComponents) {
  const auto last = [](float value) { return last_pixel(value).coefficients[0][0]; };
  Image image = last_pixel();
  image.coefficients = {{{last(1), last(2), last(3)}, {}, {last(0), last(1)}, {last(5)}}};
  image.reference_frequency = 2e9;
  image.frequency_scale = 5e8;
  image.band_start = 1e9;
  image.band_end = 3e9;
  using enum Correlation;
  const Problem problem = {
      {{{.flux = {100}}}, {image}}, {{}, {9e8, 1e9, 2.5e9, 3e9}, {i, q, u, v}}, {0, 0, 0}};
  expect_reference(problem, {100, 0, 0, 0, 109, 0, -2, 5, 106, 0, 1, 5, 100, 0, 0, 0});
  EXPECT_EQ(count_points(problem.model), 4);
  const cpu::Reference reference(problem.model, problem.observation);
  EXPECT_EQ(reference.flux_power(1e9), 10000 + 81 + 4 + 25);
  EXPECT_EQ(reference.flux_power(3e9), 10000);
  EXPECT_NEAR(reference.longest_path({-1000, 1000, 0}), 3, 1e-12);
}

TEST(Pixels, FaultsAreNamed) {
  const auto error_after = [](const std::function<void(Image&)>& change) {
    SkyModel model = {.images = {last_pixel(), last_pixel()}};
    change(model.images[1]);
    return error_from([&] { validate(model, {{}, {1e9, 2e9}}); });
  };
  const auto sloped = [](Image& it, double scale) {
    it.coefficients[1] = {it.coefficients[0][0], last_pixel(1e15F).coefficients[0][0]};
    it.reference_frequency = 1e9;
    it.frequency_scale = scale;
  };
  EXPECT_EQ(error_after([&](Image& it) { sloped(it, 1e9); }), "no error");
  EXPECT_THAT(error_after([&](Image& it) { sloped(it, 1); }), HasSubstr("on the way to 2e+09 Hz"));
  EXPECT_THAT(error_after([&](Image& it) { sloped(it, 0); }), HasSubstr("frequency scale is 0"));
  EXPECT_THAT(error_after([](Image& it) { it = last_pixel(NAN); }),
              HasSubstr("image 2: pixel (2, 1): the flux is nan Jy"));
  EXPECT_THAT(error_after([](Image& it) { it.height = 0; }), HasSubstr("3 x 0 pixels"));
  EXPECT_THAT(error_after([](Image& it) { it.width = 4; }), HasSubstr("of I has 6 pixels"));
  EXPECT_THAT(error_after([](Image& it) { it.coefficients[3] = {nullptr}; }),
              HasSubstr("of V has 0 pixels"));
  EXPECT_THAT(error_after([](Image& it) { it.step_y = it.step_x; }), HasSubstr("span an area"));
  EXPECT_THAT(error_after([](Image& it) { it.corner.m = NAN; }), HasSubstr("not finite"));
  EXPECT_THAT(error_after([](Image& it) { it.band_end = 0; }), HasSubstr("band starts"));
  EXPECT_THAT(error_after([](Image& it) { it.corner.origin = Direction{}; }),
              HasSubstr("needs the observation's phase centre"));
  // Only zero pixels may lie beyond the horizon.
  EXPECT_EQ(error_after([](Image& it) { it.corner.l = 1.0025; }), "no error");
  EXPECT_THAT(error_after([](Image& it) { it.corner.l = 1.0035; }),
              HasSubstr("pixel (2, 1): the component is off the sky"));
}

}  // namespace
}  // namespace skymodel::test
