// The parts of the pipeline that the command cannot be made to show.

#include <algorithm>
#include <latch>

#include <gmock/gmock.h>
#include <hdf5.h>

#include "commands/simulate/simulate.hpp"
#include "io/visibilities/uvh5/strips.hpp"
#include "pipeline/history/subtraction_history.hpp"
#include "pipeline/stream.hpp"
#include "pipeline/verifier.hpp"
#include "tests/support/files.hpp"

namespace skymodel::io {
namespace {

using test::error_from;
using testing::HasSubstr;

/// A description, and rows that have one setup each, as in a Measurement Set.
class Labels : public BlockSource {
 public:
  explicit Labels(Description file, std::vector<RowLabel> rows = {})
      : file_(std::move(file)), rows_(std::move(rows)) {}
  const Description& description() const override { return file_; }
  void survey(const std::function<void(const RowLabel&)>& visit) override {
    surveys += 1;
    std::ranges::for_each(rows_, visit);
  }
  bool read(Block& /*block*/) override { return false; }

  int surveys = 0;

 private:
  Description file_;
  std::vector<RowLabel> rows_;
};

/// Checks 100 rows of 1 Jy at the centre, in which some channels are off by `fault`.
double verify(std::size_t faulty_channels, float fault) {
  constexpr std::size_t rows = 100;
  constexpr std::size_t channels = 400;
  const SkyModel model = {{{.flux = {1}}}};
  Labels file({.fields = {{.rows = rows, .cells = rows * channels}},
               .setups = {{std::vector(channels, 1e9), {Correlation::i}}}});
  const std::vector<double> uvw(3 * rows, 10);
  std::vector<std::complex<float>> data(rows * channels, 1);
  for (std::size_t row = 0; row < rows; ++row) {
    std::fill_n(&data[row * channels], faulty_channels, std::complex<float>(1, fault));
  }
  const Selection selection(file, {});
  Plans plans(model, selection, {.device = "cpu"}, {});
  Verifier verifier(plans, selection, {.verify_rows = 5}, 1);
  VisibilityBlock block = {.uvw = View<const double, 2>(uvw.data(), {rows, 3}),
                           .data = View<std::complex<float>, 3>(data.data(), {rows, channels, 1})};
  const std::vector<double> times(rows, 6e4);
  block.times = View<const double, 1>(times.data(), {rows});
  verifier.inspect({}, block);
  return verifier.finish().checked_error(1e-5).value();
}

TEST(Verifier, MeasuresTheErrorAndFailsBeyondTheAccuracy) {
  EXPECT_NEAR(verify(400, 8e-6F), 8e-6, 1e-9);
  EXPECT_THAT(error_from([] { verify(400, 1.2e-5F); }), HasSubstr("the error is 1.2e-05"));
  EXPECT_THAT(error_from([] { verify(1, 4e-5F); }), HasSubstr("4e-05 in the worst channel"));
  EXPECT_THAT(error_from([] { verify(1, NAN); }), HasSubstr("verification failed"));
}

// Users' files hold these, so they may never change. The values were worked out in Python from
// the description in docs/internals/history-format.md.
TEST(History, FingerprintsAreFixed) {
  const Component point = {.position = {0.001, -0.002}, .flux = {1.5}};
  const Component full = {{0, 0, Direction{1, 0.5}},
                          {2, 0.1, 0.2, 0.3},
                          {SpectralLaw::logarithmic, 1e9, {-0.7}},
                          {ShapeKind::gaussian, 2e-5, 1e-5, 0.3}};
  EXPECT_EQ(fingerprint({.sky = {{point}}}), "8ab64642185859cd");
  EXPECT_EQ(fingerprint({.sky = {{full, point}}}), "36277b69f746d474");
  const Component rare = {{},
                          {1, 0.5},
                          {SpectralLaw::polynomial, 1e9, {0.25}, StokesParameter::q, 10, 9e8, 2e9},
                          {ShapeKind::disk, 2e-5, 1e-5, 0.3, true}};
  EXPECT_EQ(fingerprint({.sky = {{rare}}}), "1249617e2c2e084e");
}

TEST(History, StoredRecordsAreUnderstood) {
  const std::string history =
      "Observed. skymodel: subtracted model 00000000000000aa field all pol avg\n"
      "skymodel: subtracted model 00000000000000aa field all pol sum (\"a.cc\", 1 components)\n"
      "skymodel: added model 00000000000000aa field 6c3a1267 pol sum (\"a.cc\" on \"3C273\")\n"
      "skymodel: added model 00000000000000aa field 55dcd612:4 pol sum (...)  Read by pyuvdata.";
  const auto recorded = [&](const Field& field, std::uint64_t model = 0xaa) {
    Labels file({.history = history, .fields = {field}, .setups = {{{1e9}}}});
    const Selection selection(file, {});
    try {
      SubtractionHistory(selection).check_addition({model, model}, "a.cc", [](const Warning&) {});
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("--pol-convention sum"));
      return true;
    }
    return false;
  };
  EXPECT_TRUE(recorded({.id = 3, .name = "mosaic", .rows = 1, .cells = 1}));
  EXPECT_FALSE(recorded({.id = 4, .name = "mosaic", .rows = 1, .cells = 1}));
  EXPECT_FALSE(recorded({.id = 9, .name = "3C273", .rows = 1, .cells = 1}));
  EXPECT_FALSE(recorded({.id = 3, .name = "mosaic", .rows = 1, .cells = 1}, 0xab));
}

TEST(Selection, SurveysOnlyWhenTheDescriptionCannotTell) {
  Labels file({.fields = {{.rows = 2, .cells = 6}},
               .setups = {{.frequencies = {1e9, 2e9, 3e9}, .windows = {4, 7, 4}}}},
              {{.autocorrelation = true}, {}});
  EXPECT_EQ(Selection(file, {.windows = {4}}).cells, 4);
  EXPECT_EQ(file.surveys, 0);
  EXPECT_EQ(Selection(file, {.skip_autos = true}).cells, 3);
  EXPECT_EQ(file.surveys, 1);
}

TEST(Selection, LeavesOutSetupsAndFieldsWithoutRows) {
  Labels file({.fields = {{.id = 0, .rows = 2, .cells = 3}, {.id = 1, .rows = 1, .cells = 1}},
               .setups = {{.frequencies = {1e6}, .windows = {0}},
                          {.frequencies = {1e9, 2e9}, .windows = {1, 1}},
                          {.frequencies = {5e9}, .windows = {2}}}},
              {{0, 1}, {0, 2}, {1, 2}});
  const Selection one_field(file, {.field = "1"});
  EXPECT_EQ(one_field.setups[1].channels, 0);
  EXPECT_EQ(one_field.lowest_frequency, 5e9);
  const Selection one_window(file, {.field = "all", .windows = {1}});
  EXPECT_EQ(one_window.fields.size(), 1);
  EXPECT_TRUE(one_window.named_fields.empty());
  EXPECT_EQ(one_window.cells, 2);
  EXPECT_THAT(error_from([&] {
                Selection(file, {.field = "1", .windows = {0, 1}});
              }),
              HasSubstr("has 1 rows, in the windows 2"));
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
  void survey(const std::function<void(const RowLabel&)>& /*visit*/) override {}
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

/// Has no end, and fails at the blocks that are named.
struct Faulty : BlockSource, BlockSink {
  const Description& description() const override { return file; }
  void survey(const std::function<void(const RowLabel&)>& /*visit*/) override {}
  bool read(Block& block) override {
    block.extent.first_row = next++;
    check(block, unreadable, "unreadable");
    return true;
  }
  void write(const Block& block) override { check(block, unwritable, "unwritable"); }
  void finish() override {}

  static void check(const Block& block, std::size_t faulty, const std::string& fault) {
    if (block.extent.first_row == faulty) throw Error(ErrorKind::input, fault);
  }

  std::string first_fault() {
    int failures = 0;
    const auto compute = [&](Block& block) { check(block, uncomputable, "uncomputable"); };
    const std::string text =
        error_from([&] { stream(*this, compute, *this, [&] { ++failures; }); });
    EXPECT_EQ(failures, 1);
    return text;
  }

  Description file;
  std::size_t next = 0;
  std::size_t unreadable = SIZE_MAX;
  std::size_t uncomputable = SIZE_MAX;
  std::size_t unwritable = SIZE_MAX;
};

TEST(Stream, EndsAtAFaultOfAnyThread) {
  for (const std::size_t block : {0, 1, 7}) {
    for (const auto& [where, text] : {std::pair(&Faulty::unreadable, "unreadable"),
                                      {&Faulty::uncomputable, "uncomputable"},
                                      {&Faulty::unwritable, "unwritable"}}) {
      Faulty ends;
      ends.*where = block;
      EXPECT_THAT(ends.first_fault(), HasSubstr(text));
      EXPECT_LE(ends.next, block + blocks_in_flight);
    }
  }
}

TEST(Stream, ComputesTheBlocksBeforeOneThatCannotBeRead) {
  Faulty ends;
  ends.uncomputable = 1;
  ends.unreadable = 2;
  EXPECT_THAT(ends.first_fault(), HasSubstr("uncomputable"));
}

TEST(Files, AreStillReadAfterTheCallerHasClosedHdf5) {
  const test::ScratchFolder scratch;
  const Paths model = {scratch.write("model.cc", "3 0 0")};
  simulate({.channels = 64, .interval = 3600, .models = model}, {.output = scratch / "vis.h5"});
  H5close();
  // The caller's own type may get the identifier that one of ours had.
  for (int count = 0; count < 1000; ++count) H5Tcopy(H5T_NATIVE_INT);
  const Summary summary = subtract(scratch / "vis.h5", model);
  EXPECT_NEAR(summary.rms_before.value_or(0), 3, 1e-6);
  EXPECT_NEAR(summary.rms_after.value_or(1), 0, 1e-6);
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
