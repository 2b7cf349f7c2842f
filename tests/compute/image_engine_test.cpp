// Images as pixels, against the reference's sum of them.

#include <gmock/gmock.h>

#include "core/base/units.hpp"
#include "tests/compute/engines.hpp"
#include "tests/compute/images.hpp"
#include "tests/compute/random.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

using testing::HasSubstr;

class ImageEngineTest : public DeviceTest {
 protected:
  PlannedModel planned(double accuracy = 1e-5) {
    options.accuracy = accuracy;
    if (on_a_gpu() && options.typical_uvw.empty()) options.typical_uvw = problem.typical_uvw();
    options.time_smearing = problem.smearing.time;
    options.bandwidth_smearing = problem.smearing.bandwidth;
    return plan_model(problem.model, problem.observation, options);
  }

  std::string first_step() { return planned().explanation.steps.front(); }

  void expect_right(double accuracy) {
    expect_contract({"", [&](const Problem&, double) { return engine_of(planned(accuracy)); }},
                    problem, accuracy);
  }

  Image& add_image(std::size_t width, std::size_t height, double cell) {
    Image& image = problem.model.images.emplace_back(centred_frame(width, height, cell));
    image.coefficients[0] = {noise_pixels(random, image)};
    return image;
  }

  Random random{1};
  Problem problem = {.observation = {Direction{1, 0.5}, even_channels(1e9, 5e7, 5)},
                     .uvw = random.uvw(12, 25)};
  Options options = {.device = tested_device, .method = Method::grid, .threads = 2};
};

TEST_F(ImageEngineTest, KeepsTheContractOnRandomImages) {
  using enum Correlation;
  constexpr std::array accuracies = {1e-2, 1e-3, 1e-5, 1e-6, 1e-8, 1e-11};
  for (unsigned seed = 0; seed < 36; ++seed) {
    SCOPED_TRACE(seed);
    random = Random(seed);
    const double cell = random.one_of({1e-8, 1e-4, 0.02});
    problem = {
        .observation = {Direction{1, 0.5},
                        even_channels(1e9, random.one_of({1e5, 3e7, -2e7}),
                                      random.one_of({1, 2, 13})),
                        random.one_of<std::vector<Correlation>>({{i}, {rr, rl}, {xx, yx, yy}})},
        // The longest go beyond what the pixels resolve.
        .uvw = random.uvw(7, random.one_of({0.01, 0.1, 0.4}) / cell)};
    Image& image = add_image(random.one_of({1, 2, 17, 24}), random.one_of({1, 5, 23}), cell);
    if (random.one_of({false, true})) {
      // Phases stay under 2000 turns, so that rounding in double is well below 1e-11.
      const double off = std::min(0.1, 200 * cell);
      image.corner = {random.within(off), random.within(off)};
      if (cell > 1e-8) image.corner.origin = Direction{1 + off, 0.5 - off};
      image.step_x[1] = 0.3 * cell;
      image.step_y[0] = 0.5 * cell;
    }
    image.reference_frequency = 1.1e9;
    image.frequency_scale = 4e8;
    for (auto& planes : image.coefficients) {
      for (int more = random.one_of({0, 0, 1, 3}); more > 0; --more)
        planes.push_back(noise_pixels(random, image));
    }
    options.typical_uvw = seed % 4 < 2 ? problem.typical_uvw() : decltype(options.typical_uvw)();
    expect_right(accuracies[seed % accuracies.size()]);
  }
}

TEST_F(ImageEngineTest, LessMemoryMeansSweepsAndThenPoints) {
  add_image(40, 36, 0.01);
  options.typical_uvw = problem.typical_uvw();
  problem.uvw.insert(problem.uvw.end(), {0, 0, 0});
  EXPECT_THAT(first_step(), HasSubstr("image: grid"));
  expect_right(1e-5);

  if (on_a_gpu()) return;

  options.memory = 400 << 10;
  EXPECT_THAT(first_step(), testing::ContainsRegex("for each block: grid.* sweeps"));
  EXPECT_THAT(list_of(planned().warnings, &Warning::text),
              testing::Contains(HasSubstr("allow more memory")));
  expect_right(1e-5);

  options.memory = 100;
  EXPECT_THAT([&] { planned(); }, testing::ThrowsMessage<Error>(HasSubstr("none of this image")));

  // Only a dense image stays one without that method.
  problem.model = {};
  add_image(400, 360, 1e-3);
  problem.uvw.resize(6);
  problem.observation.frequencies.resize(2);
  options.method = Method::automatic;
  EXPECT_NE(planned().method, Method::grid);
  EXPECT_THAT(first_step(), HasSubstr("144000 points, in strips"));
  expect_right(1e-5);
}

TEST_F(ImageEngineTest, StripsServeLaterBlocksWhetherOrNotTheyAreKept) {
  if (on_a_gpu()) GTEST_SKIP() << "a GPU has no strips";
  add_image(400, 360, 1e-3);
  problem.observation.frequencies.resize(2);
  options.method = Method::direct;
  // With room for all the strips, and for only the first.
  for (const std::size_t memory : {1 << 30, 16 << 20}) {
    options.memory = memory;
    const PlannedModel model = planned();
    for (const std::size_t rows : {1, 2}) {
      problem.uvw = random.uvw(rows, 25);
      expect_contract({"", [&](const Problem&, double) { return engine_of(model); }}, problem,
                      1e-5);
    }
  }
}

TEST_F(ImageEngineTest, RowsBeyondTheSampleAreStillRight) {
  add_image(20, 20, 0.01);
  options.typical_uvw = {{5, 5, 5}};
  problem.uvw.insert(problem.uvw.end(), {1, 1, 1, 3e6, -2e6, 1e6});
  expect_right(1e-6);
  problem.smearing = {true, true};
  problem.observation.channel_widths.assign(5, 1e7);
  problem.intervals.assign(problem.rows(), 100);
  problem.model.images[0].band_end = 1.12e9;
  expect_right(1e-6);
}

TEST_F(ImageEngineTest, BandsAndComponentsAddUp) {
  add_image(9, 8, 0.01).band_end = 1.1e9;
  add_image(9, 8, 0.01).band_start = 1.15e9;
  add_image(3, 3, 0.1).band_start = 5e9;
  expect_right(1e-7);
  problem.model.components = {{.flux = {3}, .shape = {ShapeKind::disk, 0.01, 0.01}}};
  expect_right(1e-7);
}

TEST_F(ImageEngineTest, ManyChannelsAreFilledInFromAFew) {
  add_image(12, 12, 0.01);
  problem.uvw = {0.1, 0.2, 0, 3, -2, 1, -20, 30, 10, 150, 100, -30};
  problem.observation.frequencies = even_channels(2e9, -3e6, 301);
  for (const double accuracy : {1e-3, 1e-5, 1e-10}) expect_right(accuracy);
}

TEST_F(ImageEngineTest, SmearingIsAveragedOnTheGrid) {
  add_image(15, 16, 0.01);
  problem.observation.channel_widths = {1e6, 1e6, 3e7, 3e7, 3e7};
  problem.intervals.assign(problem.rows(), 100);
  problem.intervals[3] = 0;
  options.typical_uvw = problem.typical_uvw();
  for (const Smearing smearing : {Smearing{true, false}, {false, true}, {true, true}}) {
    problem.smearing = smearing;
    EXPECT_THAT(first_step(), HasSubstr("the rows sampled"));
    for (const double accuracy : {1e-4, 1e-9}) expect_right(accuracy);
  }
}

TEST_F(ImageEngineTest, AnImageMayReachTheHorizon) {
  Image& image = add_image(21, 21, 0.0999);
  std::vector<float> pixels = *image.coefficients[0][0];
  for (int index = 0; index < 21 * 21; ++index) {
    const auto [y, x] = std::div(index, 21);
    if (std::hypot(x - 10, y - 10) > 10) pixels[index] = 0;
  }
  image.coefficients[0] = {pixels_of(pixels)};
  problem.uvw = random.uvw(9, 2);
  for (const double accuracy : {1e-5, 1e-10}) expect_right(accuracy);
  problem.observation.tracking = Tracking::unprojected;
  expect_right(1e-5);
}

TEST_F(ImageEngineTest, ADenseSmoothImageThatIsResolvedOutKeepsTheContract) {
  // Its flux is 170 times the contract's scale, and the rows see next to none of it.
  Image& image = problem.model.images.emplace_back(centred_frame(400, 400, 1e-4));
  std::vector<float> pixels(image.width * image.height);
  for (int index = 0; index < std::ssize(pixels); ++index) {
    const auto [y, x] = std::div(index, 400);
    pixels[index] = static_cast<float>(std::exp(-std::pow(std::hypot(x - 200, y - 200) / 70, 2)));
  }
  image.coefficients[0] = {pixels_of(pixels)};
  problem.observation.frequencies = {1e9};
  problem.uvw = {40, 30, 5, -700, 300, 100, 200, 1100, -400};
  options.typical_uvw = problem.typical_uvw();
  options.method = Method::automatic;
  EXPECT_THAT(first_step(), HasSubstr("image: grid in float"));
  expect_right(1e-5);

  if (on_a_gpu()) return;

  options.method = Method::direct;
  EXPECT_THAT(first_step(), HasSubstr("in strips"));
  expect_right(1e-5);
}

TEST_F(ImageEngineTest, RowsOnTheNullsOfALargeFlatImageKeepTheContract) {
  // Between the rows, its transform is hundreds of times the contract's scale.
  constexpr std::size_t side = 1400;
  constexpr double cell = 1e-6;
  Image& image = problem.model.images.emplace_back(centred_frame(side, side, cell));
  image.coefficients[0] = {pixels_of(std::vector<float>(side * side, 1))};
  problem.observation.frequencies = {speed_of_light};
  problem.uvw.clear();
  for (const auto& [u, v] : {std::pair(1, 0), {0, 1}, {1, 1}, {-2, 0}, {-1, 2}}) {
    problem.uvw.insert(problem.uvw.end(), {u / (side * cell), v / (side * cell), 0});
  }
  for (const double accuracy : {1e-2, 1e-5}) {
    for (const auto& zero : predict(*engine_of(planned(accuracy)), problem)) {
      EXPECT_LE(std::abs(zero), accuracy * side);
    }
    options.typical_uvw = problem.typical_uvw();
  }
}

TEST_F(ImageEngineTest, ImagesThatMayCancelGetAWarning) {
  for (const float level : {1.0F, 0.5F, -1.0F}) {
    Image& image = add_image(40, 40, 1e-4);
    image.coefficients[0] = {pixels_of(std::vector<float>(1600, level))};
    EXPECT_THAT(list_of(planned().warnings, &Warning::text),
                testing::Contains(HasSubstr("cancel")).Times(level < 0 ? 1 : 0));
  }
}

TEST_F(ImageEngineTest, BitsDoNotDependOnThreadsAndSubtractUndoesPredict) {
  add_image(70, 90, 0.005);
  if (!on_a_gpu()) options.memory = 2 << 20;
  const Visibilities want = predict(*engine_of(planned()), problem);
  options.threads = 5;
  EXPECT_TRUE(predict(*engine_of(planned()), problem) == want);

  Visibilities data = want;
  run(*engine_of(planned()),
      {View<const double, 2>(problem.uvw.data(), {problem.rows(), 3}),
       View<std::complex<double>, 3>(data.data(), {problem.rows(), 5, 1})},
      Operation::subtract);
  for (const auto& left : data) EXPECT_LT(std::abs(left), 1e-12);
}

TEST_F(ImageEngineTest, ACancelledGridIsMadeAfreshNextTime) {
  add_image(20, 20, 0.01);
  bool cancel = true;
  options.typical_uvw = problem.typical_uvw();
  const Visibilities want = predict(*engine_of(planned()), problem);
  options.progress = [&](double, double) {
    if (cancel) throw Error(ErrorKind::usage, "stop");
  };
  const Predictor predictor(problem.model, problem.observation, options);
  Visibilities data(want.size());
  const VisibilityBlock block = {
      View<const double, 2>(problem.uvw.data(), {problem.rows(), 3}),
      View<std::complex<double>, 3>(data.data(), {problem.rows(), 5, 1})};
  EXPECT_EQ(error_from([&] { predictor.predict(block); }), "stop");
  cancel = false;
  predictor.predict(block);
  EXPECT_TRUE(data == want);
}

}  // namespace
}  // namespace skymodel::test
