#include <cmath>

#include "tests/model/models.hpp"

namespace skymodel::test {
namespace {

Component first_of(const std::string& names, const std::string& row) {
  return read_text("format = " + names + "\n" + row + "\n", "sky.txt").sky.components.at(0);
}

TEST(List, ReadsWhatWscleanWrites) {
  const auto model = read_text(
      "\xEF\xBB\xBF"
      "Format = Name, Type, Ra, Dec, I, SpectralIndex, LogarithmicSI, ReferenceFrequency='1.5e8', "
      "MajorAxis, MinorAxis, Orientation\r\n"
      "a,POINT,-06:00:00.0,-00.30.00.0,2,[-1,0.5],false,,,,\r\n\r\n"
      "b,GAUSSIAN,01:00:00,10.00.00,-3,[],false,2e8,36,18,30\r\n",
      "sky-sources.txt");
  EXPECT_EQ(model.format, "list");
  EXPECT_TRUE(model.warnings.empty());
  ASSERT_EQ(model.sky.components.size(), 2);
  const Component& a = model.sky.components[0];
  EXPECT_DOUBLE_EQ(origin_of(a).ra, radians(-90));
  EXPECT_DOUBLE_EQ(origin_of(a).dec, radians(-0.5));
  EXPECT_EQ(a.spectrum.law, SpectralLaw::polynomial);
  EXPECT_EQ(a.spectrum.terms, (std::vector{-1.0, 0.5}));
  EXPECT_EQ(a.spectrum.reference_frequency, 1.5e8);
  const Component& b = model.sky.components[1];
  EXPECT_EQ(b.flux.i, -3);
  EXPECT_TRUE(b.spectrum.terms.empty());
  EXPECT_DOUBLE_EQ(b.shape.major, radians(0.01));
  EXPECT_DOUBLE_EQ(b.shape.minor, radians(0.005));
  EXPECT_DOUBLE_EQ(b.shape.position_angle, radians(30));
}

TEST(List, LogarithmsAreToBaseTen) {
  const auto terms =
      first_of("Ra, Dec, I, SpectralIndex, ReferenceFrequency", "0, 0, 1, [-0.7, -0.2], 1e8")
          .spectrum.terms;
  const double x = std::log(2);
  EXPECT_NEAR(std::exp(terms.at(0) * x + terms.at(1) * x * x), 0.590412, 1e-6);
}

TEST(List, KnowsEverySpellingOfAnAngle) {
  for (const std::string ra :
       {"01:30:00", "01:30", "1h30m00.0s", "1h29m60s", "1.5h", "+022.30.00.0", "22d30m", "22.5deg",
        "1350arcmin", "0.39269908169872414rad", "0.39269908169872414", "'22.5 deg'"}) {
    EXPECT_NEAR(origin_of(first_of("Ra, Dec, I", ra + ", 0, 1")).ra, radians(22.5), 1e-15) << ra;
  }
  const Direction split =
      origin_of(first_of("Rah:Ram:Ras, Decd Decm Decs I", "1:30:00, -0 30 0 1"));
  EXPECT_DOUBLE_EQ(split.ra, radians(22.5));
  EXPECT_DOUBLE_EQ(split.dec, radians(-0.5));
}

TEST(List, TakesPatchesDefaultsAndShortRows) {
  const auto model = read_text(
      "# A comment\n# (Name, Patch, Type, Ra, Dec, dummy, I='4', V=fixed'0.5', PolarizedFraction, "
      "PolarizationAngle) = FORMAT\n"
      ", core, , nan, nan\n"
      "\"a, b\", core, , 0, 0\n"
      "c, core, point, 0, 0, x, 2, 0.1, 0.7853981633974483, surplus\n",
      "sky");
  ASSERT_EQ(model.sky.components.size(), 2);
  EXPECT_EQ(model.sky.components[0].name, "a, b");
  EXPECT_EQ(model.sky.components[0].flux.i, 4);
  const Stokes flux = model.sky.components[1].flux;
  EXPECT_NEAR(flux.q, 0, 1e-16);
  EXPECT_DOUBLE_EQ(flux.u, 0.2);
  EXPECT_EQ(flux.v, 0.5);
}

TEST(List, WarnsOfWhatItAssumes) {
  EXPECT_TRUE(
      says(read_text("a, POINT, 0, 0, 1\n", "a.skymodel").warnings.at(0), "no format line"));
  const auto model = read_text("format = Ra, Dec, Flux\n0, 0, 3\n", "a-pb.txt");
  ASSERT_EQ(model.warnings.size(), 3);
  EXPECT_TRUE(says(model.warnings[0], "\"Flux\" is unknown"));
  EXPECT_TRUE(says(model.warnings[1], "takes as 1 Jy"));
  EXPECT_TRUE(says(model.warnings[2], "primary beam"));
}

TEST(List, RefusesByLineAndName) {
  expect_refusals(
      "sky.txt",
      {{"format = Ra, Dec, I\n0, 0, 1\n0, 0, nan", "line 3: I"},
       {"format = Ra, Dec, SpectralIndex\n0, 0, [nan,nan]", "line 2: a spectral term"},
       {"format = Ra, Dec, SpectralIndex\n0, 0, [-0.7]", "reference frequency is 0"},
       {"format = Ra, Dec, SpectralIndex\n0, 0, [-0.7", "unmatched bracket"},
       {"format = Ra, Dec\n33.5, 0", "bare number is radians"},
       {"format = Ra, Dec\n0, 01:00:00", "colons would mean hours"},
       {"format = Ra, Dec\n0:61:00, 0", "not an angle"},
       {"format = Ra, Dec\n0", "Dec is missing"},
       {"format = Ra, Dec, ra\n", "Ra twice"},
       {"format = Ra, Dec, I=3\n", "must be in quotes"},
       {"format = Ra, Dec\n0, 0\nformat = Dec, Ra\n", "line 3: this format line differs"},
       {"format = Name, Type, Ra, Dec\n, POINT, 0, 0", "no Name"},
       {"format = Type, Ra, Dec\nSHAPELET, 0, 0", "\"SHAPELET\""},
       {"format = RefType, Ra, Dec\nSUN, 0, 0", "\"SUN\""},
       {"format = Ra, Dec, RotationMeasure\n0, 0, 10", "RotationMeasure"},
       {"format = Type, Ra, Dec, OrientationIsAbsolute\ngaussian, 0, 0, true",
        "OrientationIsAbsolute"}});
}

TEST_F(RealData, ListsHaveTheComponentsThatTheirMakersCounted) {
  for (const auto& [name, count] : std::initializer_list<std::pair<const char*, std::size_t>>{
           {"bbs_3C196-SH-offringa.skymodel", 2813},
           {"bbs_A-Team_lowres.skymodel", 64},
           {"bbs_demix_ateam.skymodel", 265},
           {"bbs_gsm_no_patches.skymodel", 1210},
           {"bbs_lsmtool_apparent.skymodel", 1520},
           {"wsclean_lofar_sector1-sources-pb.txt", 7751}}) {
    EXPECT_EQ(io::read_model_file(real("models") / name).sky.components.size(), count) << name;
  }
}

}  // namespace
}  // namespace skymodel::test
