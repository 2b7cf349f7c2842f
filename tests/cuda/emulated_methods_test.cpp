// Which methods and kernels a plan really runs, and what it does without cuFFT or memory.

#include "cuda/streams/chunking.hpp"
#include "skymodel/imager.hpp"
#include "tests/compute/images.hpp"
#include "tests/cuda/emulated.hpp"

namespace skymodel::test {
namespace {

TEST_F(Emulated, AnyCallOfTheDelayMethodMayFailToo) {
  problem = scattered_points(2, 4, 1);
  fail_each_call([&] {
    Visibilities got(8);
    run(*on_gpus(problem, Method::delay, 1e-5, {1}, {1, 64 << 10}), block_of(problem, got.data()),
        Operation::predict);
    return largest_difference(got, predict(reference_variant(), problem, 0));
  });
}

TEST_F(Emulated, AnyCallOfTheGridMethodMayFailToo) {
  problem = scattered_points(1, 1, 1);
  fail_each_call([&] {
    Visibilities got(1);
    run(*on_gpus(problem, Method::grid, 1e-5, {1}, {1, 64 << 10}), block_of(problem, got.data()),
        Operation::predict);
    return largest_difference(got, predict(reference_variant(), problem, 0));
  });
}

TEST_F(Emulated, AGridIsTabulatedOnceAndLeavesOnlyTheLongRows) {
  for (double& metres : problem.uvw) metres /= 100;
  const Predictor predictor =
      plan({.device = "cuda:0,1", .method = Method::grid, .typical_uvw = problem.typical_uvw()});
  EXPECT_EQ(predictor.method(), Method::grid);
  for (const int chunks : {0, 1}) {
    problem.uvw[0] = 1e6 * chunks;
    record = {};
    EXPECT_LT(error_of(predictor), tolerance);
    EXPECT_GT(launches_of("DegridJob"), 1);
    EXPECT_EQ(launches_of("LineStep"), 0);
    EXPECT_EQ(launches_of("MaskingJob"), chunks);
  }
  EXPECT_THAT(error_from([&] { plan({"cuda", Method::grid}); }), HasSubstr("needs typical uvw"));
}

TEST_F(Emulated, AGridIsTriedFirst) {
  machine.gpu_with_faulty_fft = 0;
  EXPECT_THAT(error_from([&] {
                plan({.device = "cuda", .method = Method::grid, .typical_uvw = {{1, 1, 1}}});
              }),
              HasSubstr("known answer"));
}

TEST_F(Emulated, AnImagerTriesItsGpuFirst) {
  machine = {.gpu_with_faulty_fft = 0};
  EXPECT_THAT(error_from([&] {
                Imager({1, 1, {}, {0.1, 0}, {0, 0.1}}, problem.observation, {"cuda"});
              }),
              HasSubstr("known answer"));
}

TEST_F(Emulated, AnImageGoesToAGpuOnlyIfItsGridFitsAndPays) {
  machine.multiprocessors = 132;
  Random random(1);
  Image image = centred_frame(8, 8, 1e-5);
  image.coefficients[0] = {noise_pixels(random, image)};
  problem.model = {.images = {image}};
  Options options = {
      .method = Method::grid, .expected_rows = huge, .typical_uvw = problem.typical_uvw()};
  EXPECT_EQ(plan(options).device(), "cuda:0");
  options.memory = 1000;  // It is left to the CPU, for which that is too little as well.
  EXPECT_THAT(error_from([&] { plan(options); }), HasSubstr("can take none of this image"));
  options.device = "cuda";
  EXPECT_THAT(error_from([&] { plan(options); }), HasSubstr("allow more memory"));
  options = {.method = Method::grid, .expected_rows = 100, .typical_uvw = problem.typical_uvw()};
  EXPECT_EQ(plan(options).device(), "cpu");
}

TEST_F(Emulated, EachMethodRunsItsOwnKernelsAndNoOthers) {
  for (const Method method : {Method::direct, Method::factored, Method::delay}) {
    const Predictor predictor = plan({"cuda:0,1", method});
    const std::size_t resources = emulation::living_resources();
    record = {};
    EXPECT_LT(error_of(predictor), tolerance);
    EXPECT_EQ(launches_of("Pass") > 0, method == Method::direct);
    EXPECT_EQ(launches_of("Factored") > 0, method == Method::factored);
    EXPECT_EQ(launches_of("Spreading") > 0, method == Method::delay);
    EXPECT_EQ(launches_of("cuFFT") > 0, method == Method::delay);
    EXPECT_EQ(record.gpus_launched_on, 0b11);
    EXPECT_EQ(emulation::living_resources(), resources);
  }
}

TEST_F(Emulated, TheDirectKernelsRunOnlyForAChunkWithARowThatIsDeclined) {
  problem.observation.frequencies.resize(33);
  for (std::size_t index = 0; index < 33; index += 3) problem.observation.frequencies[index] += 0.1;
  for (double& metres : problem.uvw) metres /= 100;
  const Predictor predictor = plan({"cuda", Method::delay});
  for (const int chunks : {0, 1}) {
    problem.uvw[0] = 1e6 * chunks;
    record = {};
    EXPECT_LT(error_of(predictor), tolerance);
    EXPECT_EQ(launches_of("Pass"), 2 * chunks);
  }
}

TEST_F(Emulated, AutoTakesTheCheapestMethodThatIsThere) {
  const auto method_for = [&](std::size_t components, std::size_t rows = huge) {
    problem = scattered_points(1, 512, components);
    return plan({.device = "cuda", .expected_rows = rows}).method();
  };
  EXPECT_EQ(method_for(2), Method::direct);
  EXPECT_EQ(method_for(40), Method::factored);
  EXPECT_EQ(method_for(1000), Method::delay);
  EXPECT_EQ(method_for(1000, 1000), Method::direct) << "planning would outlast the sum";
  EXPECT_EQ(plan({.device = "cuda", .expected_rows = huge, .memory = 1000}).method(),
            Method::direct);
  EXPECT_THAT(available_devices().back().methods,
              ElementsAre(Method::direct, Method::factored, Method::delay, Method::grid));

  machine.has_cufft = false;
  EXPECT_EQ(method_for(500), Method::factored);
  EXPECT_THAT(available_devices().back().methods, ElementsAre(Method::direct, Method::factored));
  EXPECT_THAT(error_from([&] {
                plan({"cuda", Method::delay});
              }),
              AllOf(HasSubstr("needs cuFFT"), HasSubstr("libcufft.so.12: cannot open")));
  EXPECT_EQ(plan({.method = Method::delay, .expected_rows = huge}).device(), "cpu");
}

TEST_F(Emulated, TheKnownAnswerTriesEachMethodThatAPlanUses) {
  machine.gpu_with_faulty_fft = 0;
  EXPECT_LT(error_of(plan({"cuda", Method::factored})), tolerance);
  for (const double accuracy : {1e-5, 1e-9}) {
    EXPECT_THAT(error_from([&] {
                  plan({"cuda", Method::delay, accuracy});
                }),
                HasSubstr("known answer"));
  }
  record = {};
  plan({"cuda", Method::factored});
  EXPECT_EQ(launches_of("Factored"), 1);
}

TEST_F(Emulated, DelayIsRefusedWhenALaneCannotHoldOneGrid) {
  problem = scattered_points(1, 4096, 1);
  EXPECT_THAT(error_from([&] {
                plan({"cuda", Method::delay, 1e-9});
              }),
              HasSubstr("too little memory is free"));
}

TEST(Chunking, KeepsIndivisibleRangesWholeWhereAStreamHoldsThem) {
  const std::vector<IndexRange> runs = {{0, 700}, {700, 30}, {900, 400}, {1300, 2700}};
  const auto chunks = cuda::chunks_of(1000, {100, 3800}, runs, {1000, 2048, 1 << 16}, 1);
  std::vector<std::size_t> widths;
  std::size_t cells = 0;
  for (const cuda::Extent& extent : chunks) {
    if (extent.first_row == 0) widths.push_back(extent.channels);
    EXPECT_LE(extent.rows * extent.channels, 1 << 16);
    cells += extent.rows * extent.channels;
  }
  EXPECT_THAT(widths, ElementsAre(600, 128, 72, 400, 2048, 552));
  EXPECT_EQ(cells, 1000 * 3800);
}

}  // namespace
}  // namespace skymodel::test
