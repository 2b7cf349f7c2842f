// What only programs call: models in memory, and the reader of blocks.

#include <numbers>

#include <gmock/gmock.h>

#include "commands/simulate/simulate.hpp"
#include "skymodel/reader.hpp"
#include "skymodel/skymodel.h"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

// Programs take these functions' addresses, so they can have no overloads.
static_assert(std::array{io::predict, io::subtract, io::add}.size() == 3);

class InMemory : public testing::Test {
 protected:
  InMemory() { io::simulate({.channels = 2, .interval = 7200}, {.output = file}); }

  /// Against a point of `flux` at `l`, and one of `central` at the phase centre.
  static double largest_error(const std::filesystem::path& path, double flux, double central) {
    io::Reader reader(path);
    const std::vector<double>& frequencies = reader.observations().at(0).frequencies;
    double largest = 0;
    std::size_t rows = 0;
    while (const io::FileBlock* block = reader.next()) {
      const auto& uvw = std::get<View<const double, 2>>(block->uvw);
      const auto& data = std::get<View<std::complex<float>, 3>>(block->data);
      for (std::size_t row = 0; row < data.shape[0]; ++row, ++rows) {
        const double metres = uvw(row, 0) * l + uvw(row, 2) * (std::sqrt(1 - l * l) - 1);
        const double phase = 2 * std::numbers::pi * metres * frequencies[1] / 299792458;
        const std::complex<double> found = data(row, 1, 0);
        largest = std::max(largest, std::abs(found - flux * std::polar(1.0, phase) - central));
      }
    }
    EXPECT_EQ(rows, 2 * 27 * 26 / 2);
    return largest;
  }

  static constexpr double l = 3e-4;
  const ScratchFolder scratch;
  const std::filesystem::path file = scratch / "vis.h5";
  const SkyModel model = {{{.position = {l, 0}, .flux = {2}}, {.flux = {0.75}, .name = "core"}}};
};

TEST_F(InMemory, AModelIsPredictedSubtractedAndAdded) {
  const std::filesystem::path predicted = io::predict_model(file, model).output;
  EXPECT_LT(largest_error(predicted, 2, 0.75), 1e-4);

  io::subtract_model(file, model, {.in_place = true, .selectors = {{.value = "core"}}});
  EXPECT_LT(largest_error(file, 0, -0.75), 1e-4);
  io::add_model(file, model, {.in_place = true});
  EXPECT_LT(largest_error(file, 2, 0), 1e-4);
}

TEST_F(InMemory, AModelIsWrittenAsABeamShowsIt) {
  const std::string half = "gaussian:0.0006rad";
  io::write_model(scratch / "seen.cc", model,
                  {.apparent_for = file, .apparent_options = {.beams = {half}}});
  EXPECT_LT(largest_error(io::predict(file, {scratch / "seen.cc"}).output, 1, 0.75), 1e-4);
}

TEST_F(InMemory, AFilesBeamGoesToAPlanInC) {
  const char* const half = "gaussian:0.0006rad";
  skymodel_beam_options options = {};
  options.size = sizeof options;
  options.beams = &half;
  options.beam_count = 1;
  options.feed_rotation = 1;
  options.pointing = "0,80";
  skymodel_beams* beams = nullptr;
  ASSERT_EQ(skymodel_beams_create(&beams, file.c_str(), &options), 0) << skymodel_last_error();
  skymodel_observation observation = {};
  observation.size = sizeof observation;
  ASSERT_EQ(skymodel_beams_attach(beams, &observation), 0);
  ASSERT_EQ(observation.jones_count, 2);
  EXPECT_GE(observation.antenna_count, 27);

  const double dec = 80 * std::numbers::pi / 180 + l;
  const std::array direction = {std::cos(dec), 0.0, std::sin(dec)};
  const std::int32_t antenna = 3;
  const double frequency = 1e9;
  const skymodel_jones_request request = {sizeof request, 6e4, &antenna, 1, direction.data(), 1,
                                          &frequency,     1,   0};
  const skymodel_jones_term& beam = observation.jones[0];
  std::array<double, 2> voltage = {};
  ASSERT_TRUE(beam.scalar);
  ASSERT_EQ(beam.evaluate(&request, voltage.data(), beam.user), 0);
  EXPECT_NEAR(voltage[0], std::sqrt(0.5), 1e-6);
  skymodel_beams_destroy(beams);

  options.beam_count = 0;
  options.feed_rotation = 0;
  EXPECT_EQ(skymodel_beams_create(&beams, file.c_str(), &options), SKYMODEL_ERROR_USAGE);
  EXPECT_EQ(beams, nullptr);
}

TEST_F(InMemory, AnEmptyModelIsZeroOnlyOnRequest) {
  EXPECT_THAT(error_from([&] { io::predict_model(file, {}); }),
              testing::HasSubstr("has no components"));
  const io::Summary summary = io::predict_model(file, {}, {.model = {.allow_empty = true}});
  EXPECT_EQ(largest_error(summary.output, 0, 0), 0);
}

TEST_F(InMemory, AnOptionForReadingImagesHasNoEffect) {
  EXPECT_THAT(io::predict_model(file, model, {.model = {.image_steps = true}}).warning_codes,
              testing::ElementsAre("no-effect"));
}

TEST_F(InMemory, AWrittenModelIsTheSameSky) {
  EXPECT_EQ(io::write_model(scratch / "model.cc", model).components, 2);
  EXPECT_LT(largest_error(io::predict(file, {scratch / "model.cc"}).output, 2, 0.75), 1e-4);
}

TEST_F(InMemory, AnImageWithTooFewPixelsIsRefused) {
  Image image = {.width = 3, .height = 3, .step_x = {1e-5, 0}, .step_y = {0, 1e-5}};
  image.coefficients[0] = {std::make_shared<const std::vector<float>>(8, 1.0F)};
  EXPECT_THAT(error_from([&] { io::predict_model(file, {.images = {image}}); }),
              testing::HasSubstr("has 8 pixels"));
}

}  // namespace
}  // namespace skymodel::test
