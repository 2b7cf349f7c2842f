#include "skymodel/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include <gmock/gmock.h>
#include <omp.h>

#include "engine/options.hpp"
#include "skymodel/imager.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

using testing::HasSubstr;
using Samples = std::vector<std::complex<float>>;

class PredictorTest : public testing::Test {
 protected:
  static constexpr std::size_t rows = 301;
  static constexpr std::size_t channels = 45;

  PredictorTest() {
    for (int index = 0; index < 70; ++index) {
      model.components.push_back({.position = {std::sin(index) / 100, std::cos(3 * index) / 100},
                                  .flux = {std::sin(7 * index)}});
    }
    for (std::size_t index = 0; index < channels; ++index) {
      observation.frequencies.push_back(1e9 + 1e6 * static_cast<double>(index));
    }
    for (std::size_t index = 0; index < uvw.size(); ++index) uvw[index] = 2e3 * std::sin(index);
  }

  VisibilityBlock block_of(Samples& samples, std::size_t first = 0, std::size_t count = rows) {
    return {.uvw = View<const double, 2>(&uvw[3 * first], {count, 3}),
            .data = View<std::complex<float>, 3>(&samples[first * channels], {count, channels, 1})};
  }

  std::string planning_error(const Options& options = {}) {
    return error_from([&] { return Predictor(model, observation, options); });
  }

  SkyModel model;
  Observation observation;
  std::vector<double> uvw = std::vector<double>(3 * rows);
  Samples data = Samples(rows * channels);
};

TEST_F(PredictorTest, BitsDependOnNeitherThreadsNorBlocks) {
  model.components[3].shape = {ShapeKind::ring, 1e-4, 1e-4};
  for (const Method method : {Method::direct, Method::factored, Method::delay, Method::grid}) {
    Options options = {
        .device = "cpu", .method = method, .threads = 1, .typical_uvw = {{1500, 1500, 1500}}};
    Predictor(model, observation, options).predict(block_of(data));
    for (const int threads : {2, 3, 16}) {
      options.threads = threads;
      const Predictor predictor(model, observation, options);
      Samples again(data.size());
      std::thread other([&] { predictor.predict(block_of(again, 0, 37)); });
      predictor.predict(block_of(again, 37, rows - 37));
      other.join();
      EXPECT_TRUE(again == data) << threads << " threads";
      EXPECT_EQ(predictor.method(), method);
    }
  }
}

TEST_F(PredictorTest, TheMinusSignIsTheConjugateByEveryMethod) {
  Samples plus(data.size());
  Predictor(model, observation, {.method = Method::reference}).predict(block_of(plus));
  observation.sign = PhaseSign::minus;
  for (const Method method :
       {Method::reference, Method::direct, Method::factored, Method::delay, Method::grid}) {
    Predictor(model, observation, {.device = "cpu", .method = method}).predict(block_of(data));
    for (std::size_t at = 0; at < data.size(); ++at) {
      ASSERT_LT(std::abs(data[at] - std::conj(plus[at])), 2e-4) << to_string(method);
    }
  }
}

TEST_F(PredictorTest, ABlockGetsTheOldModelOrTheNewWhileAnotherThreadReplacesIt) {
  const auto at_the_centre = [](double flux) { return SkyModel{{{.flux = {flux}}}}; };
  Predictor predictor(at_the_centre(0), observation, {.device = "cpu"});
  std::thread other([&] {
    for (int flux = 1; flux <= 200; ++flux) predictor.set_model(at_the_centre(flux));
  });
  for (int call = 0; call < 200; ++call) {
    predictor.predict(block_of(data));
    EXPECT_EQ(data.front(), data.back());
  }
  other.join();
  predictor.predict(block_of(data));
  EXPECT_EQ(data.back(), 200.0F);
}

TEST_F(PredictorTest, ThreadsPlanTheirFftsAtOnce) {
  Predictor(model, observation, {.method = Method::reference}).predict(block_of(data));
  std::vector<std::jthread> threads;
  for (const double accuracy : {1e-5, 1e-6, 1e-8, 1e-10}) {
    threads.emplace_back([this, accuracy] {
      for (const Method method : {Method::delay, Method::grid, Method::delay}) {
        Samples got(data.size());
        Predictor(model, observation, {.device = "cpu", .method = method, .accuracy = accuracy})
            .predict(block_of(got));
        EXPECT_LT(std::abs(got.back() - data.back()), 2e-4);
      }
    });
  }
}

TEST_F(PredictorTest, ItIsSilentAndLeavesOpenMpAloneEvenInsideATeam) {
  const int threads = omp_get_max_threads();
  const int levels = omp_get_max_active_levels();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  for (const Method method : {Method::direct, Method::factored, Method::delay, Method::grid}) {
    const Options options = {.device = "cpu", .method = method, .threads = threads + 3};
    Predictor(model, observation, options).predict(block_of(data));
#pragma omp parallel num_threads(2)
    {
      Samples inside(data.size());
      Predictor(model, observation, options).predict(block_of(inside));
      EXPECT_TRUE(inside == data) << to_string(method);
    }
  }
  const Imager imager({3, 3, {}, {1e-5, 0}, {0, 1e-5}}, observation,
                      {.device = "cpu", .threads = threads + 3});
  std::array<double, 9> outside = {};
  imager.add_dirty(block_of(data), {outside.data(), {3, 3}});
#pragma omp parallel num_threads(2)
  {
    std::array<double, 9> inside = {};
    imager.add_dirty(block_of(data), {inside.data(), {3, 3}});
    EXPECT_EQ(inside, outside);
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(omp_get_max_threads(), threads);
  EXPECT_EQ(omp_get_max_active_levels(), levels);
}

TEST_F(PredictorTest, ANamedMethodThatCanTakeNothingSaysWhy) {
  model.components = {{.flux = {1}, .shape = {ShapeKind::disk, 1e-4, 1e-4}}};
  EXPECT_THAT(planning_error({.method = Method::delay}), HasSubstr("needs points or Gaussians"));
  EXPECT_THAT(planning_error({.method = Method::grid}),
              HasSubstr("a grid for at least the shortest"));
}

TEST_F(PredictorTest, SubtractAndAddHaveTheirSigns) {
  model.components = {{.flux = {1}}};
  data.assign(data.size(), 3);
  const Predictor predictor(model, observation, {.device = "cpu"});
  predictor.subtract(block_of(data));
  EXPECT_EQ(data.back(), 2.0F);
  predictor.add(block_of(data));
  EXPECT_EQ(data.back(), 3.0F);

  EXPECT_EQ(predictor.device(), "cpu");
}

TEST_F(PredictorTest, CorrelationsSideBySideEachGetTheirShareOfAnUnpolarisedSky) {
  using enum Correlation;
  Samples intensity = data;
  Predictor(model, observation, {.method = Method::reference}).predict(block_of(intensity));
  for (const std::vector<Correlation>& labels : {std::vector{xy, yy}, {rr, rl, lr, ll}}) {
    observation.correlations = labels;
    const Predictor predictor(model, observation, {.device = "cpu"});
    Samples samples(intensity.size() * labels.size(), {3, 4});
    VisibilityBlock block = block_of(data);
    block.data = View<std::complex<float>, 3>(samples.data(), {rows, channels, labels.size()});
    const auto largest_error = [&](std::complex<float> before, float sign) {
      float largest = 0;
      for (std::size_t at = 0; at < samples.size(); ++at) {
        const Correlation label = labels[at % labels.size()];
        const float share = label == yy || label == rr || label == ll ? sign : 0;
        const std::complex<float> wanted = before + share * intensity[at / labels.size()];
        largest = std::max(largest, std::abs(samples[at] - wanted));
      }
      return largest;
    };
    predictor.subtract(block);
    EXPECT_LT(largest_error({3, 4}, -1), 5e-5);
    predictor.add(block);
    EXPECT_LT(largest_error({3, 4}, 0), 5e-5);
    predictor.predict(block);
    EXPECT_LT(largest_error(0, 1), 5e-5);
  }
}

TEST_F(PredictorTest, NonFiniteUvwNeedAWhollyFlaggedRow) {
  const Predictor predictor(model, observation);
  uvw[3 * 7 + 1] = INFINITY;
  std::vector<std::uint8_t> flags(data.size(), 1);
  flags[7 * channels + 4] = 0;
  VisibilityBlock block = block_of(data);
  block.flags = View<const std::uint8_t, 3>(flags.data(), {rows, channels, 1});
  EXPECT_THAT(error_from([&] { predictor.subtract(block); }), HasSubstr("row 7 has uvw"));
  EXPECT_TRUE(data == Samples(data.size())) << "a refused block must be untouched";

  flags[7 * channels + 4] = 1;
  predictor.subtract(block);
  EXPECT_EQ(data[7 * channels], 0.0F);
  EXPECT_NE(data[8 * channels], 0.0F);
}

TEST_F(PredictorTest, WrongShapesAreRefusedWithTheirValues) {
  const Predictor predictor(model, observation);
  VisibilityBlock block = block_of(data);
  block.first_channel = 1;
  EXPECT_THAT(error_from([&] { predictor.add(block); }), HasSubstr("45 channels from channel 1"));
  block = block_of(data);
  block.uvw = View<const double, 2>(uvw.data(), {5, 3});
  EXPECT_THAT(error_from([&] { predictor.add(block); }), HasSubstr("uvw is 5 x 3, but 301 rows"));
  block.data = View<std::complex<float>, 3>(data.data(), {5, channels, 2});
  EXPECT_THAT(error_from([&] { predictor.add(block); }), HasSubstr("2 correlations"));
}

TEST_F(PredictorTest, BadComponentsAreNamed) {
  Component& bad = model.components[2];
  bad = {.flux = {NAN}, .name = "core"};
  EXPECT_THAT(planning_error(), HasSubstr("component 3 \"core\": the flux is nan"));
  bad = {.position = {0.8, 0.8}};
  EXPECT_THAT(planning_error(), HasSubstr("off the sky"));
  bad = {.flux = {1}, .spectrum = {.terms = {-0.7}}};
  EXPECT_THAT(planning_error(), HasSubstr("reference frequency is 0"));
  bad = {.flux = {1}, .spectrum = {SpectralLaw::logarithmic, 1, {5}}};
  EXPECT_THAT(planning_error(), HasSubstr("check the reference frequency"));
  bad = {.position = {.origin = Direction{1, 1, Frame::b1950}}};
  EXPECT_THAT(planning_error(), HasSubstr("needs the observation's phase centre"));
  observation.phase_centre = {1, 1};
  EXPECT_THAT(planning_error(), HasSubstr("in B1950 but the phase centre is in J2000"));
}

TEST_F(PredictorTest, BadOptionsAreRefused) {
  EXPECT_THAT(planning_error({.accuracy = 1e-12}), HasSubstr("from 0.01 to 1e-11"));
  EXPECT_THAT(planning_error({.accuracy = NAN}), HasSubstr("the accuracy is nan"));
  EXPECT_THAT(planning_error({.threads = -1}), HasSubstr("thread count is -1"));
  EXPECT_THAT(planning_error({.device = "tpu"}), HasSubstr("\"tpu\""));
}

TEST_F(PredictorTest, AThrowFromTheProgressCallbackCancels) {
  struct Cancelled {};
  for (const Method method : {Method::reference, Method::direct, Method::factored, Method::delay}) {
    const auto cancel = [caller = std::this_thread::get_id()](double, double total) {
      EXPECT_EQ(std::this_thread::get_id(), caller);
      EXPECT_EQ(total, rows * channels * 70);
      throw Cancelled();
    };
    const Predictor predictor(
        model, observation, {.device = "cpu", .method = method, .threads = 1, .progress = cancel});
    EXPECT_THROW(predictor.predict(block_of(data)), Cancelled);
    EXPECT_EQ(data.back(), 0.0F);
  }
}

TEST_F(PredictorTest, ProgressEndsAtItsTotal) {
  uvw[0] = NAN;
  const std::vector<std::uint8_t> flags(rows * channels, 1);
  VisibilityBlock block = block_of(data);
  block.flags.emplace(flags.data(), std::array<std::size_t, 3>{rows, channels, 1});
  for (const Method method : {Method::reference, Method::direct, Method::factored, Method::delay}) {
    std::vector<double> heard;
    const auto listen = [&](double done, double) { heard.push_back(done); };
    Predictor(model, observation, {.device = "cpu", .method = method, .progress = listen})
        .add(block);
    EXPECT_TRUE(std::ranges::is_sorted(heard));
    EXPECT_EQ(heard.back(), rows * channels * 70);
  }
}

TEST_F(PredictorTest, OnlyWorkOfOverAMillisecondGetsATeam) {
  int team = 0;
  // The first report comes just before the sum, and so gets the team that the sum would.
  const auto note_team = [&](double done, double) {
    if (team > 0 || done > 0) return;
    int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
    members += 1;
    team = members;
  };
  const Options options = {
      .device = "cpu", .method = Method::direct, .threads = 2, .progress = note_team};
  const int levels = omp_get_max_active_levels();
  Predictor(model, observation, options).predict(block_of(data));
  EXPECT_EQ(std::exchange(team, 0), 1);
  EXPECT_EQ(omp_get_max_active_levels(), levels);

  model.components.resize(1000, model.components.front());
  Predictor(model, observation, options).predict(block_of(data));
  EXPECT_EQ(team, 2);
}

}  // namespace
}  // namespace skymodel::test
