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
  for (const std::string ra : {"01:30:00", "01:30", "22.30.", "1h30m00.0s", "1h29m60s", "1.5h",
                               "1H30M", "+022.30.00.0", "22d30m", "22.5deg", "1350arcmin",
                               "0.39269908169872414rad", "0.39269908169872414", "'22.5 deg'"}) {
    EXPECT_NEAR(origin_of(first_of("Ra, Dec, I", ra + ", 0, 1")).ra, radians(22.5), 1e-15) << ra;
  }
  // The values are casacore's.
  for (const auto& [dec, degrees] : std::initializer_list<std::pair<std::string, double>>{
           {"33..", 33}, {"33..30", 33 + 1.0 / 120}, {"-.30.00", -0.5}}) {
    EXPECT_DOUBLE_EQ(origin_of(first_of("Ra, Dec", "0, " + dec)).dec, radians(degrees)) << dec;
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
  EXPECT_EQ(model.sky.components[0].patch, "core");
  EXPECT_EQ(model.sky.components[0].flux.i, 4);
  const Stokes flux = model.sky.components[1].flux;
  EXPECT_NEAR(flux.q, 0, 1e-16);
  EXPECT_DOUBLE_EQ(flux.u, 0.2);
  EXPECT_EQ(flux.v, 0.5);
}

TEST(List, KnowsAPatchRowUnderDefaults) {
  const auto model = read_text(
      "format = Name, Type='POINT', Patch, Ra, Dec, I='1'\n"
      ", , a, 0, 0, 5\n, POINT, b, 0, 0\n,,,\nc, , b, 0, 0, 2\n");
  EXPECT_EQ(total_flux(model), 2);
}

TEST(List, TakesAnEmptyReferenceFrequencyFromTheFormat) {
  const std::string names = "Ra, Dec, SpectralIndex, ReferenceFrequency='6e7'";
  EXPECT_TRUE(first_of(names, "0, 0, [],").spectrum.terms.empty());
  for (const char* row : {"0, 0, [-0.7],", "0, 0, -0.7", "0, 0, [ -0.7, ], ''"}) {
    const Spectrum spectrum = first_of(names, row).spectrum;
    EXPECT_EQ(spectrum.terms, std::vector{-0.7}) << row;
    EXPECT_EQ(spectrum.reference_frequency, 6e7) << row;
  }
}

TEST(List, KeepsWhetherAnOrientationIsAbsolute) {
  const std::string names = "Type, Ra, Dec, OrientationIsAbsolute";
  EXPECT_TRUE(first_of(names, "gaussian, 0, 0, True").shape.absolute);
  EXPECT_FALSE(first_of(names, "gaussian, 0, 0, false").shape.absolute);
  EXPECT_FALSE(first_of(names, "gaussian, 0, 0").shape.absolute);
}

TEST(List, GivesOnePolarisationForEveryFormOfARotationMeasure) {
  // A fraction of 0.1, an angle of 0 and 10 rad/m^2 are Q = -0.022478 and U = 0.097441 at 1 GHz.
  for (const auto& [row, flux] : std::initializer_list<std::pair<std::string, double>>{
           {"1, , , , , , , 0.1, 0", 1},
           {"1, -0.022478, 0.097441, 1e9", 1},
           {"1, -0.022478, 0.097441, 5e8, 0.299792458", 1},
           {"2, -0.022478, 0.097441, 5e8, 0.299792458, [-1]", 2},
           {"3, -0.022478, 0.097441, 5e8, 0.299792458, [-2], false", 3},
           {"1, 0.1, 0, , 0", 1}}) {
    const Component component = first_of(
        "Ra, Dec, RotationMeasure, I, Q, U, ReferenceFrequency, ReferenceWavelength, "
        "SpectralIndex, LogarithmicSI, PolarizedFraction, PolarizationAngle",
        "0, 0, 10, " + row);
    EXPECT_EQ(component.spectrum.rotation_measure, 10) << row;
    EXPECT_NEAR(component.flux.q, 0.1 * flux, 2e-6) << row;
    EXPECT_NEAR(component.flux.u, 0, 2e-6) << row;
  }
}

TEST(List, WarnsOfWhatItAssumes) {
  EXPECT_TRUE(
      says(read_text("a, POINT, 0, 0, 1\n", "a.skymodel").warnings.at(0).text, "no format line"));
  const auto model = read_text("format = Ra, Dec, Flux\n0, 0, 3\n", "a-pb.txt");
  ASSERT_EQ(model.warnings.size(), 3);
  EXPECT_TRUE(says(model.warnings[0].text, "\"Flux\" is unknown"));
  EXPECT_TRUE(says(model.warnings[1].text, "takes as 1 Jy"));
  EXPECT_TRUE(says(model.warnings[2].text, "primary beam"));
}

TEST(List, WarnsOfRowsThatMayBeMistakes) {
  for (const auto& [text, cause] : std::initializer_list<Refusal>{
           {"format = Ra, Dec, I\n0, 0, 1,,\n0, 0, 1,5\n0, 0, 1, , 2", "line 3 and 1 more: cells"},
           {"format = Ra Dec I\n0 0 1 0 0 2", "line 2: cells after"},
           {"format = Ra\tDec\tI\tQ\tU\tV\n0\t0\t1\t\t2", "line 2: two tabs"},
           {"format = Ra, Dec, I, Type, MajorAxis, MinorAxis\n0, 0, 1, GAUSSIAN, 5", "lacks"},
           {"format = Ra, Dec, I, MajorAxis\n0, 0, 1, 0\n0, 0, 1, 5",
            "line 3: a component has axes"},
           {"format = Ra, Dec, I, U, PolarizationAngle\n0, 0, 1, 0.1, 2", "Angle is ignored"},
           {"format = Name, Patch, Ra, Dec, I\n, a, 0, 0, 5\nb, a, 0, 0, 1", "emits nothing"}}) {
    const auto warnings = read_text(text).warnings;
    ASSERT_EQ(warnings.size(), 1) << text;
    EXPECT_TRUE(says(warnings[0].text, cause));
  }
}

TEST(List, NamesTheColumnOfACellThatAPointCannotHave) {
  const std::string names =
      "format = Ra, Dec, I, MajorAxis, MinorAxis, Orientation, ReferenceFrequency\n";
  for (const auto& [cells, column] :
       std::initializer_list<Refusal>{{"[0.3]", "MajorAxis"},
                                      {", [-1.2, 0.1]", "MinorAxis"},
                                      {",, true", "Orientation"},
                                      {",,, [2]", "ReferenceFrequency"}}) {
    const auto model = read_text(names + "0, 0, 1, 5e-1\n" + "0, 0, 1, " + std::string(cells));
    EXPECT_TRUE(says(model.warnings.back().text, "line 3: "));
    EXPECT_TRUE(says(model.warnings.back().text, std::string(column) + " is not a number"));
  }
}

TEST(List, GivesOneResultHoweverItWasSaved) {
  for (
      const char* content : {
          "format = Name, Ra, Dec, I, Q, U, SpectralIndex, ReferenceFrequency='1e8'\n"
          "a b, 02:00:00, \u221200.30.00, 0.25D+01, , 0.5, [\u22120.75, 0]\n",
          R"("Format = Name"," Ra"," Dec"," I"," Q"," U"," SpectralIndex"," ReferenceFrequency='1e8'")"
          "\n\"# one\",\" or two\"\n\"a "
          "b\",\"02:00:00\",\"-00.30.00\",2.5,\"\",0.5,\"[-0.75\",\"0]\"\n",
          R"x("# (Name";"Ra";"Dec";"I";"Q";"U";"SpectralIndex";"ReferenceFrequency) = format";"")x"
          "\n\"a b\";\"02:00:00\";\"-00.30.00\";\"2.5\";\"\";\"0.5\";\"[-0.75,0]\";\"1e8\"\n",
          "My sky,,\n\n# (Name,Ra,Dec,I,Q,U,SpectralIndex,ReferenceFrequency) = format,,\n,,,\n"
          "a b,02:00:00,-00.30.00,2.5,,0.5,[-0.75,0],1e8,\n",
          "sep=;\nformat = Name;Ra;Dec;I;Q;U;Spectral Index;reference frequency;\n"
          "a b;02:00:00;-00.30.00;2.5;;0.5;[-0.75;0];1e8\n",
          "format = Name\tRa\tDec\tI\tQ\tU\tSpectralIndex\tReferenceFrequency\tV\n"
          "a b\t02:00:00\t-00.30.00\t2.5\t\t0.5\t[-0.75,0]\t1e8\t",
      }) {
    SCOPED_TRACE(content);
    const auto model = read_text(content, "saved.csv");
    EXPECT_TRUE(model.warnings.empty());
    ASSERT_EQ(model.sky.components.size(), 1);
    const Component& row = model.sky.components[0];
    EXPECT_EQ(row.name, "a b");
    EXPECT_DOUBLE_EQ(origin_of(row).ra, radians(30));
    EXPECT_DOUBLE_EQ(origin_of(row).dec, radians(-0.5));
    EXPECT_EQ((std::vector{row.flux.i, row.flux.q, row.flux.u}), (std::vector{2.5, 0.0, 0.5}));
    EXPECT_EQ(row.spectrum.terms, (std::vector{-0.75, 0.0}));
    EXPECT_EQ(row.spectrum.reference_frequency, 1e8);
  }
}

TEST(List, WarnsOfAUnitInACommentAtItsTop) {
  const std::string rows = "format = Ra, Dec, I\n0, 0, 3\n";
  EXPECT_TRUE(says(only_warning(read_text("# I is in mJy\n" + rows), "ignored-unit"), "line 1"));
  EXPECT_TRUE(read_text("# Above 2 mJy at 74 MHz, in Jy and arcsec\n" + rows).warnings.empty());
}

TEST(List, ReadsHarmlessVariationsQuietly) {
  const char* const no_rotation =
      "format = Ra, Dec, I, Q, SpectralIndex, ReferenceFrequency, ReferenceWavelength='0'\n"
      "0, 0, 3, 1, -1, 1e8";
  for (const char* text :
       {"format = (Ra, Dec, I)\n0, 0, 1\n0, 0, 2",
        "format = Ra, Dec, I\n0, 0, 1\n# (ra,dec,i) = format\n0, 0, 2",
        "format = Ra, Dec, I, Q, U\n0, 0, 1, 0, 0\n0, 0, 2\n",
        "format = Type, Ra, Dec, I, MajorAxis, MinorAxis\nGAUSSIAN, 0, 0, 1, 5, 5\nPOINT, 0, 0, 2",
        no_rotation}) {
    const auto model = read_text(text);
    EXPECT_EQ(total_flux(model), 3) << text;
    EXPECT_TRUE(model.warnings.empty()) << text;
  }
}

TEST(List, RefusesByLineAndName) {
  expect_refusals(
      "sky.txt",
      {{"format = Ra, Dec, I\n0, 0, 1\n0, 0, nan", "line 3: the flux is nan"},
       {"format = Ra, Dec, SpectralIndex\n0, 0, [nan,nan]", "line 2: a spectral term"},
       {"format = Ra, Dec, SpectralIndex\n0, 0, [-0.7]", "reference frequency is 0"},
       {"format = Ra, Dec, SpectralIndex\n0, 0, [-0.7", "unmatched bracket"},
       {"format = Ra, Dec\n33.5, 0", "bare number is radians"},
       {"format = Ra, Dec\n0, 01:00:00", "colons would mean hours"},
       {"format = Ra, Dec\n0:61:00, 0", "not an angle"},
       {"format = Ra, Dec\n0", "Dec is missing"},
       {"format = Ra, Dec\n0, ..", "not an angle"},
       {"format = Ra, Dec, I, Q, U\n0, 0, 1.5,,\n0, 0, 1.", "line 3: the file seems to be cut off"},
       {"flux,deltax,deltay,q\n1,0,0.25,0\n1,0,0.2", "line 3: the file seems to be cut off"},
       {"! Difmap\n1 0 0 2 0.5 30 1\n1 0 0 2 0.", "line 3: the file seems to be cut off"},
       {"format = Ra, Decd, Decm\n0, 0, -30", "Decm is \"-30\""},
       {"format = Ra, Decd, Decm, Decs\n0, 0, 0, 999", "Decs is \"999\""},
       {"format = Rah, Dec\n40, 0", "more than a full turn"},
       {"format = Ra, Decd, Decm\n0, 90, 30", "--drop-invalid"},
       {"format = Ra, Dec, PolarizedFraction\n0, 0, 10", "not a percentage"},
       {"format = Ra(deg), Dec\n0, 0", "takes no unit"},
       {"format = Ra, Dec, \u201CQ\u201D\n0, 0, 1", "not plain ASCII"},
       {"format\u00A0= Ra, Dec\n0, 0", "no-break space"},
       {"format = Ra, Dec, I[mJy]\n0, 0, 1", "a bracket cannot separate"},
       {"format = Ra, Dec, I\n0, 0], 1", "unmatched bracket"},
       {"format = Ra, Dec, ra\n", "Ra twice"},
       {"format = Ra;Dec;I\n0;0;1,5", "decimal comma"},
       {"# (Ra, Dec, SpectralTerms) = format\n0, 0, [3, 1]", "SpectralTerms is \"[3, 1]\""},
       {"format = Ra, Dec, I=3\n", "must be in quotes"},
       {"format = Ra, Dec\n0, 0\nformat = Dec, Ra\n", "line 3: this format line differs"},
       {"format = Name, Type, Ra, Dec\n, POINT, 0, 0", "no Name"},
       {"format = Type, Ra, Dec\nSHAPELET, 0, 0", "\"SHAPELET\""},
       {"format = RefType, Ra, Dec\nSUN, 0, 0", "\"SUN\""},
       {"format = Name, Ra, Dec, I\n, 0, 0, 1", "no Name"},
       {"format = Name, Type, Patch, Ra, Dec, I\n, POINT, a, 0, 0, 1", "no Name"},
       {"format = Ra, Dec, Q, RotationMeasure\n0, 0, 1, 10", "need a ReferenceFrequency"},
       {"format = Ra, Dec, Q, PolarizedFraction\n0, 0, 1, 0.1", "not both"},
       {"format = Ra, Dec, Q, ReferenceWavelength\n0, 0, 1, -1", "negative"},
       {"format = Ra, Dec, PolarizedFraction, ReferenceWavelength\n0, 0, 1, 2",
        "at zero wavelength"},
       {"format = Ra, Dec, Q, SpectralIndex, ReferenceFrequency, ReferenceWavelength, "
        "RotationMeasure\n0, 0, 1, -1, 1e8, 0, 10",
        "no such ratio"}});
}

}  // namespace
}  // namespace skymodel::test
