// The parts of the pipeline that the command cannot be made to show.

#include <algorithm>
#include <latch>

#include <gmock/gmock.h>

#include "io/uvh5/strips.hpp"
#include "pipeline/history.hpp"
#include "pipeline/simulate/simulate.hpp"
#include "pipeline/stream.hpp"
#include "pipeline/verifier.hpp"
#include "tests/support/files.hpp"

namespace skymodel::io {
namespace {

using test::error_from;
using testing::HasSubstr;

/// Checks 100 rows of 1 Jy at the centre, in which some channels are off by `fault`.
double verify(std::size_t faulty_channels, float fault) {
  constexpr std::size_t rows = 100;
  constexpr std::size_t channels = 400;
  const SkyModel model = {{{.flux = {1}}}};
  const Description file = {.fields = {{.rows = rows}},
                            .bands = {{std::vector(channels, 1e9), {Correlation::i}}}};
  const std::vector<double> uvw(3 * rows, 10);
  std::vector<std::complex<float>> data(rows * channels, 1);
  for (std::size_t row = 0; row < rows; ++row) {
    std::fill_n(&data[row * channels], faulty_channels, std::complex<float>(1, fault));
  }
  const Selection selection(file, "", {});
  Verifier verifier(model, selection, 5, 1e-5);
  verifier.inspect(0, 0,
                   {.uvw = View<const double, 2>(uvw.data(), {rows, 3}),
                    .data = View<std::complex<float>, 3>(data.data(), {rows, channels, 1})});
  return verifier.conclude().value();
}

TEST(Verifier, MeasuresTheErrorAndFailsBeyondTheAccuracy) {
  EXPECT_NEAR(verify(400, 8e-6F), 8e-6, 1e-9);
  EXPECT_THAT(error_from([] { verify(400, 1.2e-5F); }), HasSubstr("the error is 1.2e-05"));
  EXPECT_THAT(error_from([] { verify(1, 4e-5F); }), HasSubstr("4e-05 in the worst channel"));
  EXPECT_THAT(error_from([] { verify(1, NAN); }), HasSubstr("verification failed"));
}

// Users' files hold these, so they may never change. The values were worked out in Python from
// the description in docs/formats.md.
TEST(History, FingerprintsAreFixed) {
  const Component point = {.position = {0.001, -0.002}, .flux = {1.5}};
  const Component full = {{0, 0, Direction{1, 0.5}},
                          {2, 0.1, 0.2, 0.3},
                          {SpectralLaw::logarithmic, 1e9, {-0.7}},
                          {ShapeKind::gaussian, 2e-5, 1e-5, 0.3}};
  EXPECT_EQ(fingerprint({{point}}), "8ab64642185859cd");
  EXPECT_EQ(fingerprint({{full, point}}), "36277b69f746d474");
}

TEST(History, StoredRecordsAreUnderstood) {
  const std::string history =
      "Observed. skymodel: subtracted model 00000000000000aa field all pol avg\n"
      "skymodel: subtracted model 00000000000000aa field all pol sum (\"a.cc\", 1 components)\n"
      "skymodel: added model 00000000000000aa field 6c3a1267 pol sum (\"a.cc\" on \"3C273\")\n"
      "skymodel: added model 00000000000000aa field 55dcd612:4 pol sum (...)  Read by pyuvdata.";
  const auto standing = [&](const Field& field, std::string_view model = "00000000000000aa") {
    return standing_subtractions(history, model, field);
  };
  EXPECT_EQ(standing({3, "mosaic"}), std::vector{PolConvention::sum});
  EXPECT_TRUE(standing({4, "mosaic"}).empty());
  EXPECT_TRUE(standing({9, "3C273"}).empty());
  EXPECT_TRUE(standing({3, "mosaic"}, "00000000000000ab").empty());
}

TEST(Strips, FitTheMemoryWhateverTheFilesSize) {
  constexpr std::size_t cell = 4 * bytes_per_sample(8);
  constexpr std::size_t memory = std::size_t{64} << 20;
  // As h5py would chunk a terabyte.
  const uvh5::Storage visdata = {9766, 8, 4, std::size_t{9766} * 8 * 8};
  const uvh5::Storage flags = {39'063, 16, 4, std::size_t{39'063} * 16};
  for (const auto& datasets :
       {std::vector{visdata, flags, flags, visdata}, {{}, flags, flags, {}}}) {
    const uvh5::Strips strips = uvh5::plan_strips(datasets, 10'000'000, 4096, cell, memory);
    std::size_t used = strips.rows * (strips.channels * cell + bytes_per_row);
    for (std::size_t index = 0; index < datasets.size(); ++index) {
      used += strips.cached_chunks[index] * datasets[index].chunk_bytes;
    }
    EXPECT_LE(used, memory);
    EXPECT_GE(strips.rows, 256);
  }
  const uvh5::Storage huge = {100'000, 4096, 1, std::size_t{3} << 30};
  EXPECT_THAT(error_from([&] { uvh5::plan_strips({huge}, 100'000, 4096, cell, memory); }),
              HasSubstr("give --memory"));
}

/// Hangs, unless reading block 2, computing block 1 and writing block 0 happen at once.
class Rendezvous : public BlockSource, public BlockSink {
 public:
  const Description& description() const override { return description_; }
  bool read(Block& block) override {
    block.extent.first_row = next_++;
    meet_at(block, 2);
    return block.extent.first_row < 5;
  }
  void write(const Block& block) override {
    meet_at(block, 0);
    written.push_back(block.extent.first_row);
  }
  void finish() override {}
  void meet_at(const Block& block, std::size_t index) {
    if (block.extent.first_row == index) all_three_.arrive_and_wait();
  }

  std::vector<std::size_t> written;

 private:
  Description description_;
  std::latch all_three_{3};
  std::size_t next_ = 0;
};

TEST(Stream, ReadsComputesAndWritesAtOnce) {
  Rendezvous ends;
  stream(
      ends, [&](Block& block) { ends.meet_at(block, 1); }, ends);
  EXPECT_THAT(ends.written, testing::ElementsAre(0, 1, 2, 3, 4));
}

TEST(Files, CancellingLeavesNoOutput) {
  struct Cancelled {};
  const test::ScratchFolder scratch;
  simulate({.channels = 2, .interval = 3600}, {.output = scratch / "vis.h5"});
  const FileOptions options = {.compute = {.progress = [](double, double) { throw Cancelled(); }}};
  EXPECT_THROW(subtract(scratch / "vis.h5", {scratch.write("model.cc", "1 0 0")}, options),
               Cancelled);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
}

}  // namespace
}  // namespace skymodel::io
