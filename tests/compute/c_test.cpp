// The C interface, against closed forms.

#include <complex>
#include <numbers>
#include <span>
#include <thread>

#include <gmock/gmock.h>

#include "skymodel/skymodel.h"

// What is left out of a struct is zero, as the header asks.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace skymodel::test {
namespace {

class InC : public testing::Test {
 protected:
  using Sample = std::complex<double>;

  InC() { EXPECT_EQ(skymodel_model_create(&model), SKYMODEL_OK); }
  ~InC() override {
    skymodel_plan_destroy(plan);
    skymodel_model_destroy(model);
  }

  int make_plan() {
    skymodel_plan_destroy(plan);
    return skymodel_plan_create(&plan, model, &observation, &options);
  }

  void predict_source() {
    ASSERT_EQ(skymodel_model_add_component(model, &source), SKYMODEL_OK);
    ASSERT_EQ(make_plan(), SKYMODEL_OK) << skymodel_last_error();
    ASSERT_EQ(skymodel_predict(plan, &block), SKYMODEL_OK) << skymodel_last_error();
  }

  void expect_data(const std::vector<Sample>& want) const {
    for (std::size_t at = 0; at < want.size(); ++at) {
      EXPECT_LT(std::abs(data.at(at) - want[at]), 1e-5) << at << ": " << data.at(at);
    }
  }

  static void expect_failure(int status, int want, const char* text) {
    EXPECT_EQ(status, want);
    EXPECT_THAT(skymodel_last_error(), testing::HasSubstr(text));
  }

  // Wavelengths of 1 m and 1/2 m, so the source is a quarter and a half of a turn away.
  std::array<double, 2> frequencies = {299792458, 599584916};
  std::array<double, 3> uvw = {250, 0, 0};
  std::array<Sample, 8> data = {};
  skymodel_component source = {.size = sizeof source, .flux = {3}, .l = 1e-3};
  skymodel_observation observation = {sizeof observation, nullptr, frequencies.data(), nullptr, 2};
  skymodel_options options = {.size = sizeof options, .device = "cpu"};
  skymodel_block block = {.size = sizeof block,
                          .rows = 1,
                          .uvw_type = SKYMODEL_DOUBLE,
                          .data_type = SKYMODEL_DOUBLE,
                          .uvw = uvw.data(),
                          .data = data.data()};
  skymodel_model* model = nullptr;
  skymodel_plan* plan = nullptr;
};

TEST_F(InC, EachOperationHasItsSign) {
  predict_source();
  expect_data({{0, 3}, -3});
  EXPECT_EQ(skymodel_add(plan, &block), SKYMODEL_OK);
  expect_data({{0, 6}, -6});
  data = {1, 1};
  EXPECT_EQ(skymodel_subtract(plan, &block), SKYMODEL_OK);
  expect_data({{1, -3}, 4});
}

TEST_F(InC, TheMinusSignTurnsThePhaseAndLeavesTheCrossHands) {
  const std::array<int, 2> correlations = {SKYMODEL_XX, SKYMODEL_XY};
  observation.correlations = correlations.data();
  observation.correlation_count = 2;
  observation.pol_convention = SKYMODEL_POL_SUM;
  observation.sign = SKYMODEL_SIGN_MINUS;
  std::ranges::copy(std::array{6, 2, 4, 1}, source.flux);
  predict_source();
  expect_data({{0, -4}, {0.5, -2}, -4, {-2, -0.5}});
}

/// A matrix with XY alone, which is i^antenna times the direction's z and the days since 60000,
/// over the wavelength. It returns what `user` points to.
int evaluate_leak(const skymodel_jones_request* request, double* table, void* user) {
  auto* value = reinterpret_cast<std::complex<double>*>(table);
  for (const int antenna : std::span(request->antennas, request->antenna_count)) {
    for (const double frequency : std::span(request->frequencies, request->frequency_count)) {
      const std::complex<double> scale =
          std::polar((request->time - 6e4) * frequency / 299792458, antenna * std::numbers::pi / 2);
      for (int element = 0; element < 4; ++element) {
        for (std::size_t index = 0; index < request->direction_count; ++index)
          *value++ = element == 1 ? scale * request->directions[3 * index + 2] : 0;
      }
    }
  }
  return *static_cast<int*>(user);
}

TEST_F(InC, GainsComeFromArrays) {
  // Two frequencies, two antennas and a diagonal.
  const std::vector<std::complex<double>> values = {1, 2, {0, 1}, 3, 4, 1, 2, {0, -1}};
  skymodel_gains gains = {.size = sizeof gains,
                          .values = reinterpret_cast<const double*>(values.data()),
                          .shape = {1, 2, 2, 1, 2},
                          .frequencies = observation.frequencies};
  const skymodel_direction centre = {};
  const std::array<skymodel_antenna, 2> antennas = {
      {{sizeof(skymodel_antenna)}, {sizeof(skymodel_antenna)}}};
  const std::array<int, 2> correlations = {SKYMODEL_XX, SKYMODEL_YY};
  observation.phase_centre = &centre;
  observation.correlations = correlations.data();
  observation.correlation_count = observation.antenna_count = 2;
  observation.antennas = antennas.data();
  observation.gains = &gains;
  source = {.size = sizeof source, .flux = {1}};
  const std::array<std::int32_t, 2> pair = {0, 1};
  block.antenna1 = pair.data();
  block.antenna2 = pair.data() + 1;
  predict_source();
  expect_data({{0, -1}, 6, 8, {0, 1}});

  gains.frequencies = nullptr;
  expect_failure(make_plan(), SKYMODEL_ERROR_INPUT, "2 frequencies, but 0");
}

TEST_F(InC, AJonesTermGetsEachRowsTimeAndAntennas) {
  int status = 0;
  skymodel_jones_term term = {.size = sizeof term, .evaluate = evaluate_leak, .user = &status};
  const skymodel_direction centre = {0, std::numbers::pi / 6};
  const std::array<skymodel_antenna, 2> antennas = {
      {{sizeof(skymodel_antenna)}, {sizeof(skymodel_antenna)}}};
  const std::array<int, 2> correlations = {SKYMODEL_XX, SKYMODEL_YY};
  observation.phase_centre = &centre;
  observation.correlations = correlations.data();
  observation.correlation_count = observation.antenna_count = 2;
  observation.antennas = antennas.data();
  observation.jones = &term;
  observation.jones_count = 1;
  source = {.size = sizeof source, .flux = {3, 1}};
  const double time = 6e4 + 2;
  const std::array<std::int32_t, 2> pair = {1, 0};
  block.times = &time;
  block.antenna1 = pair.data();
  block.antenna2 = pair.data() + 1;
  predict_source();
  expect_data({{0, 2}, 0, {0, 8}, 0});

  status = 7;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_INPUT, "evaluate returned 7");
  term.evaluate = nullptr;
  expect_failure(make_plan(), SKYMODEL_ERROR_USAGE, "evaluate is NULL");
}

TEST_F(InC, EachRowHasItsAntennasFeeds) {
  // As a later release's header might have it.
  struct Longer {
    skymodel_antenna known;
    double added;
  };
  const std::array<double, 4> turned = {std::numbers::pi / 2, std::numbers::pi, 0, 0};
  std::array<Longer, 2> antennas = {
      Longer{{.size = sizeof(Longer), .name = "plain", .mount = SKYMODEL_MOUNT_FIXED}},
      Longer{{.size = sizeof(Longer), .feed_angles = turned.data()}}};
  const int xx = SKYMODEL_XX;
  observation.correlations = &xx;
  observation.correlation_count = 1;
  observation.antennas = &antennas[0].known;
  observation.antenna_count = 2;
  source = {.size = sizeof source, .flux = {10, 3, 2, 1}};

  const std::array<double, 12> baselines = {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0};
  const std::array<double, 4> times = {6e4, 6e4, 6e4, 6e4};
  std::array<std::int32_t, 8> pairs = {0, 0, 0, 1, 1, 0, 1, 1};
  block.rows = 4;
  block.uvw = baselines.data();
  block.channel_count = 1;
  block.times = times.data();
  block.antenna1 = pairs.data();
  block.antenna2 = pairs.data() + 1;
  block.antenna1_stride = block.antenna2_stride = 2 * sizeof(std::int32_t);
  predict_source();
  expect_data({13, {2, 1}, {2, -1}, 7});

  block.time_stride = 1;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_USAGE, "times");
  block.time_stride = 0;
  pairs[3] = 2;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_INPUT, "row 1 has antenna 2");
  block.antenna2 = nullptr;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_USAGE, "antenna1 and antenna2");
  antennas[1].known.mount = 9;
  expect_failure(make_plan(), SKYMODEL_ERROR_USAGE, "the mount is 9");
  antennas[1].known.size = sizeof(skymodel_antenna);
  expect_failure(make_plan(), SKYMODEL_ERROR_USAGE, "sizes differ");
  observation.antennas = nullptr;
  expect_failure(make_plan(), SKYMODEL_ERROR_USAGE, "an antenna is NULL");
}

TEST_F(InC, NothingIsReadBeyondTheStructsOfTheFirstRelease) {
  // Their sizes in 0.1.0, with 64-bit pointers. What follows them would be refused if it were read.
  source.size = 152;
  source.listed_count = 1;
  observation.size = 72;
  observation.antenna_count = 1;
  block.size = 192;
  block.times = uvw.data();
  block.time_stride = 1;
  predict_source();
  expect_data({{0, 3}, -3});
  block.size -= 8;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_USAGE, "the size of the block");
}

TEST_F(InC, AComponentHasItsSpectrumShapeAndOrigin) {
  const double index = -1;
  const skymodel_direction centre = {1, 0, SKYMODEL_J2000};
  const skymodel_direction east = {1 + std::asin(1e-3), 0, SKYMODEL_J2000};
  observation.phase_centre = &centre;
  // At 250 wavelengths this Gaussian is down to a half.
  source = {.size = sizeof source,
            .flux = {32},
            .origin = &east,
            .shape = SKYMODEL_GAUSSIAN,
            .major = 2 * std::numbers::ln2 / (250 * std::numbers::pi),
            .position_angle = std::numbers::pi / 2,
            .reference_frequency = frequencies[0],
            .terms = &index,
            .term_count = 1};
  predict_source();
  expect_data({{0, 16}, -1});
}

TEST_F(InC, AComponentMayBeAShapeletWithAListedSpectrum) {
  const skymodel_shapelet_term term = {0, 0, 0.5};
  const std::array<double, 8> fluxes = {2, 0, 0, 0, 8, 0, 0, 0};
  source.shape = SKYMODEL_SHAPELET;
  source.shapelet_terms = &term;
  source.shapelet_term_count = 1;
  source.law = SKYMODEL_LIST;
  source.listed_frequencies = frequencies.data();
  source.listed_fluxes = fluxes.data();
  source.listed_count = 2;
  predict_source();
  expect_data({{0, 1}, -4});
}

TEST_F(InC, AnImageIsPredictedAndComesBackInItsPixel) {
  const std::array<float, 6> fluxes = {0, 0, 0, 0, 0, 3};
  const skymodel_image image = {.size = sizeof image,
                                .width = 3,
                                .height = 2,
                                .m = -1e-3,
                                .step_x = {5e-4, 0},
                                .step_y = {0, 1e-3},
                                .pixels = {fluxes.data()}};
  ASSERT_EQ(skymodel_model_add_image(model, &image), SKYMODEL_OK);
  uvw[1] = 100;
  source.flux[0] = 0;
  predict_source();
  expect_data({{0, 3}, -3});

  const std::array<float, 2> weights = {2, 5};
  block.weights = weights.data();
  skymodel_imager* imager = nullptr;
  ASSERT_EQ(skymodel_imager_create(&imager, &image, &observation, &options), SKYMODEL_OK);
  std::array<double, 6> dirty = {};
  std::array<double, 6> psf = {};
  double weight = 0;
  EXPECT_EQ(skymodel_imager_add_dirty(imager, &block, dirty.data(), &weight), SKYMODEL_OK);
  EXPECT_EQ(skymodel_imager_add_psf(imager, &block, psf.data(), &weight), SKYMODEL_OK);
  skymodel_imager_destroy(imager);
  EXPECT_EQ(weight, 14);
  EXPECT_NEAR(dirty[5], 3 * 7, 1e-3);
  EXPECT_NEAR(dirty[3], 3 * -5, 1e-3);
  EXPECT_NEAR(psf[3], 7, 1e-3);
}

TEST_F(InC, ANewModelReplacesTheOldUnlessItIsBad) {
  predict_source();
  ASSERT_EQ(skymodel_model_add_component(model, &source), SKYMODEL_OK);
  ASSERT_EQ(skymodel_plan_set_model(plan, model), SKYMODEL_OK);
  source.flux[0] = NAN;
  ASSERT_EQ(skymodel_model_add_component(model, &source), SKYMODEL_OK);
  expect_failure(skymodel_plan_set_model(plan, model), SKYMODEL_ERROR_INPUT, "the flux is nan");
  ASSERT_EQ(skymodel_predict(plan, &block), SKYMODEL_OK);
  expect_data({{0, 6}, -6});

  const char* text = nullptr;
  ASSERT_EQ(skymodel_plan_describe(plan, &text), SKYMODEL_OK);
  EXPECT_THAT(text, testing::HasSubstr(" on cpu\n"));
}

TEST_F(InC, StridesThatCannotBeMeantAreRefused) {
  predict_source();
  block.uvw_strides[0] = 3 * sizeof(double);
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_USAGE, "from u to v");
  block.uvw_strides[1] = 1;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_USAGE, "strides are in bytes");
}

TEST_F(InC, APointWithAWidthIsRefused) {
  source.major = 1e-5;
  expect_failure(skymodel_model_add_component(model, &source), SKYMODEL_ERROR_USAGE, "no width");
}

TEST(CVersion, IsThatOfTheHeaders) {
  EXPECT_THAT(skymodel_version(),
              testing::StartsWith(std::to_string(SKYMODEL_VERSION_MAJOR) + '.' +
                                  std::to_string(SKYMODEL_VERSION_MINOR) + '.'));
}

TEST_F(InC, MistakesGetAStatusAndASentence) {
  predict_source();
  expect_failure(skymodel_predict(nullptr, &block), SKYMODEL_ERROR_USAGE, "the plan is NULL");
  block.data_type = 0;
  expect_failure(skymodel_add(plan, &block), SKYMODEL_ERROR_USAGE, "data_type is 0");
  block.data_type = SKYMODEL_DOUBLE;
  block.data = nullptr;
  EXPECT_NE(skymodel_add(plan, &block), SKYMODEL_OK);
  block.size = 0;
  expect_failure(skymodel_add(plan, &block), SKYMODEL_ERROR_USAGE, "set it to the struct's sizeof");
  source.shape = 9;
  expect_failure(skymodel_model_add_component(model, &source), SKYMODEL_ERROR_USAGE, "shape is 9");
  options.method = "guess";
  expect_failure(make_plan(), SKYMODEL_ERROR_USAGE, "guess");
  EXPECT_EQ(plan, nullptr);
  std::thread([] { EXPECT_STREQ(skymodel_last_error(), ""); }).join();
}

TEST_F(InC, ANewerStructIsTakenUnlessItSetsANewField) {
  struct {
    skymodel_component known;
    double added;
  } newer = {source, 0};
  newer.known.size = sizeof newer;
  EXPECT_EQ(skymodel_model_add_component(model, &newer.known), SKYMODEL_OK);
  newer.added = 1;
  expect_failure(skymodel_model_add_component(model, &newer.known), SKYMODEL_ERROR_UNSUPPORTED,
                 "sets a field");
}

TEST_F(InC, TheProgressCallbackCancelsAndNoExceptionGetsOut) {
  int answer = 0;
  options.user = &answer;
  options.progress = [](double, double, void* user) {
    if (*static_cast<int*>(user) == 2) throw std::bad_alloc();
    return *static_cast<int*>(user);
  };
  predict_source();
  answer = 1;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_CANCELLED, "cancelled");
  EXPECT_STREQ(skymodel_last_error_code(), "interrupted");
  answer = 2;
  expect_failure(skymodel_predict(plan, &block), SKYMODEL_ERROR_MEMORY, "out of memory");
  EXPECT_STREQ(skymodel_last_error_code(), "memory");
}

}  // namespace
}  // namespace skymodel::test
