// Real observations drop to the residuals that a float64 sum in NumPy leaves.

#include <gmock/gmock.h>

#include "skymodel/files.hpp"
#include "tests/support/files.hpp"

namespace skymodel::test {
namespace {

struct Pair {
  const char* name;
  const char* folder;
  const char* model;
  int cc_version;
  double before;
  double after;
  const char* visibilities = "vis.uvh5";
};

class RealPair : public RealData, public testing::WithParamInterface<Pair> {};

TEST_P(RealPair, DropsToItsNoise) {
  const Pair& pair = GetParam();
  const ScratchFolder scratch;
  const auto folder = real("pairs") / pair.folder;
  const io::Summary summary = io::subtract(
      folder / pair.visibilities, {folder / pair.model},
      {.output = scratch / "out", .verify_rows = 8, .model = {.cc_version = pair.cc_version}});
  EXPECT_NEAR(summary.rms_before.value(), pair.before, 1e-5 * pair.before);
  EXPECT_NEAR(summary.rms_after.value(), pair.after, 5e-7);
  EXPECT_NEAR(summary.model_scale.value(), 1, 0.01);
  EXPECT_THAT(summary.warnings, testing::IsEmpty());

  // The written file, and not just the summary, holds the residual.
  const io::Summary restored = io::add(scratch / "out", {folder / pair.model}, {.in_place = true});
  EXPECT_NEAR(restored.rms_before.value(), pair.after, 5e-7);
}

INSTANTIATE_TEST_SUITE_P(
    Files, RealPair,
    testing::Values(
        Pair{"VlbaClean", "3c111_c", "clean.mod", 0, 2.1074, 0.0289229},
        Pair{"VlbaGaussians", "3c111_c", "gauss.mod", 0, 2.1074, 0.0299361},
        Pair{"VlbaCcTable", "j0000+0248", "map.fits", 0, 0.0269765, 0.0114627},
        Pair{"UvfitsFromDifmap", "3c111_c", "clean.mod", 0, 2.1074, 0.0289229, "vis.uvfits"},
        Pair{"UvfitsGaussians", "3c111_c", "gauss.mod", 0, 2.1074, 0.0299361, "vis.uvfits"},
        Pair{"UvfitsFromPima", "j0000+0248", "map.fits", 0, 0.0269765, 0.0114627, "vis.uvfits"},
        Pair{"UvfitsFromAips", "j1033+6051", "gauss.mod", 0, 0.525034, 0.0676998, "vis.uvfits"},
        Pair{"VlaRotatedMerged", "3c277.1", "model.fits.gz", 0, 2.5, 0.02125},
        Pair{"VlaRotatedRaw", "3c277.1", "model.fits.gz", 1, 2.5, 0.02125}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace skymodel::test
