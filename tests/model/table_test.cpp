#include <cmath>
#include <vector>

#include "tests/model/models.hpp"

namespace skymodel::test {
namespace {

Component only_row(std::string_view content) {
  const auto model = read_text(content);
  EXPECT_EQ(model.sky.components.size(), 1);
  return model.sky.components.at(0);
}

Direction direction(const std::string& ra, const std::string& dec) {
  return origin_of(only_row("flux,ra,dec\n1," + ra + "," + dec));
}

/// The two points that the tests of layout write in many ways.
void expect_the_two_points(const io::ModelFile& model) {
  const auto& rows = model.sky.components;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].flux.i, 1.5);
  EXPECT_DOUBLE_EQ(rows[0].position.l, radians(0.25));
  EXPECT_DOUBLE_EQ(rows[0].position.m, radians(-2));
  EXPECT_EQ(rows[1].flux.i, -3);
  EXPECT_EQ(rows[1].position.l, 0);
  EXPECT_DOUBLE_EQ(rows[1].position.m, radians(0.5));
  for (const Component& row : rows) {
    EXPECT_FALSE(row.position.origin);
    EXPECT_EQ(row.flux.q, 0);
    EXPECT_EQ(row.shape.kind, ShapeKind::point);
  }
}

TEST(Table, ReadsEveryColumnInAnyOrderCaseAndUnit) {
  const Component row = only_row(
      "V Name POSANGLE[rad] DeltaY[mas] ref_freq [MHz] u(uJy) minor[arcsec] I[mJy] deltax[arcmin] "
      "Spectral_Index major q\n"
      "-4 \"knot \"\"A\"\"\" 0.5 -3600 150 3e6 36 +2000 30 -0.7 0.02 1.\n");
  EXPECT_EQ(row.name, "knot \"A\"");
  EXPECT_DOUBLE_EQ(row.flux.i, 2);
  EXPECT_DOUBLE_EQ(row.flux.q, 1);
  EXPECT_DOUBLE_EQ(row.flux.u, 3);
  EXPECT_DOUBLE_EQ(row.flux.v, -4);
  EXPECT_DOUBLE_EQ(row.position.l, radians(0.5));
  EXPECT_DOUBLE_EQ(row.position.m, radians(-0.001));
  EXPECT_EQ(row.shape.kind, ShapeKind::gaussian);
  EXPECT_DOUBLE_EQ(row.shape.major, radians(0.02));
  EXPECT_DOUBLE_EQ(row.shape.minor, radians(0.01));
  EXPECT_EQ(row.shape.position_angle, 0.5);
  EXPECT_EQ(row.spectrum.law, SpectralLaw::logarithmic);
  EXPECT_EQ(row.spectrum.reference_frequency, 150e6);
  EXPECT_EQ(row.spectrum.terms, std::vector{-0.7});
}

TEST(Table, WithoutAHeaderHasThreeOrSixColumnsAndKeepsZeroFlux) {
  const auto rows = read_text("0 1 2\n1 0 0 0.2 0.1 30\n1 0 0 0 0 45\n").sky.components;
  ASSERT_EQ(rows.size(), 3);
  EXPECT_DOUBLE_EQ(rows[0].position.m, radians(2));
  EXPECT_DOUBLE_EQ(rows[1].shape.major, radians(0.2));
  EXPECT_DOUBLE_EQ(rows[1].shape.minor, radians(0.1));
  EXPECT_DOUBLE_EQ(rows[1].shape.position_angle, radians(30));
  EXPECT_EQ(rows[2].shape.kind, ShapeKind::point);
}

TEST(Table, KeepsTheSignOfMinusZeroDegrees) {
  for (const char* dec :
       {"-00.30.00.0", "-00:30:00", "-0d30m00s", "-00 30 00", "-0°30'00\"", "-.5"}) {
    const Direction source = direction("0", dec);
    EXPECT_EQ(source.frame, Frame::j2000);
    // The phase on a baseline of 25 wavelengths northwards.
    EXPECT_NEAR(std::sin(2 * std::numbers::pi * 25 * std::sin(source.dec)), -0.980060, 1e-6) << dec;
  }
}

TEST(Table, TakesANegativeRaAsItsPositiveTwin) {
  for (const char* ra : {"-00:02:00", "23:58:00", "23h58m00s", "359d30m00s", "359.5", "-0.5"}) {
    EXPECT_NEAR(std::sin(direction(ra, "0").ra - radians(0.5)), -0.01745241, 1e-8) << ra;
  }
}

TEST(Table, ReadsSecondsAndStatedUnitsOfPosition) {
  const Direction source = direction("12:30:36.9", "+10:15:36.9");
  EXPECT_DOUBLE_EQ(source.ra, radians(187.65375));
  EXPECT_DOUBLE_EQ(source.dec, radians(10.26025));
  const Direction stated = origin_of(only_row("flux ra[h] dec[rad]\n1 6.5 0.25"));
  EXPECT_DOUBLE_EQ(stated.ra, radians(97.5));
  EXPECT_EQ(stated.dec, 0.25);
}

TEST(Table, GivesOneResultHoweverItWasSaved) {
  for (const char* content : {
           "1.5 0.25 -2\n-3 0 0.5",
           "1,5\t0,25\t-2\n-3\t0\t0,5\n",
           "\uFEFFflux,deltax,deltay\r\n1.5,0.25,-2\r\n-3,0,0.5\r\n",
           "flux deltax deltay\r1.5 0.25 -2\r-3 0 0.5\r",
           "Flux of 3C 286, \"final\n\nRA and Dec\nflux deltax deltay\n1.5 0.25 -2\n-3 0 0.5\n",
           "sep=;\nflux;deltax;deltay;;\n;;;;\n1,5;0,25;-2;;\n\n\"\";\"\"\n-3;0;5,0E-1;;\n",
           "\"# a, b\",,\n\"flux\",\"deltax\",\"deltay\"\n\"1,5\",\"0,25\",\"-2\"\n-3,0,\"0,5\"\n",
           ",flux,deltax,deltay\n,1.5,0.25,-2\n,-3,0,0.5\n",
           "deltay\tq\tflux\tdeltax\n-2\t\t1,5\t0,25\n0,5\t0\t-3\t0\n",
           "flux\t\tdeltax deltay\n\t1.5\t\t0.25 -2\n-3 0\t0.5\n",
           "flux\tdeltax\tdeltay\n1.5\t\t0.25\t-2\n-3 0 0.5\n",
           "flux,\tdeltax,\tdeltay\n1.5,\t0.25,\t-2 # core; bright\n-3 , 0 , 0.5\n",
           "# deltay deltax flux\n-2.0e+00,2.5e-01,1.5e+00\n5.0e-01,0.0e+00,-3.0e+00\n",
           "My sky model\n# Columns: deltay, deltax, flux\n# ra and dec\n-2 0.25 1.5\n0.5 0 -3\n",
           "# flux ra dec\ndeltay deltax flux\n-2 0.25 1.5 #core\n# so far!\n0.5 0 -3\n",
           "# deltay deltax flux\n-2 0.25 1.5\n# deltay deltax flux\n0.5 0 -3\n",
           "flux,deltax,deltay,major,minor,posangle,q\n1.5,0.25,-2,,,,\n-3,0,0.5\n",
           "flux deltax deltay major minor posangle\n1.5 0.25 -2\n-3 0 0.5 0 0 0\n",
           "flux\tdeltax\tdeltay\tq\tu\n1.5\t0.25\t-2\t0\t0\n-3\t0\t0.5\t\t",
           "flux deltax deltay\n---- ------ ------\n1.5 0.25 -2\n-3 0 0.5\n",
           "\tflux\tdeltax\tdeltay\tq\n\t1.5\t0.25\t-2\n\t-3\t0\t0.5\t0\n",
           "flux\t[mJy]\tdeltax\tdeltay\n1500\t0.25\t-2\n-3000\t0\t0.5\n",
           "flux,deltax,deltay,q,u\n1.5,0.25,-2,0,0\n-3,0,0.5,,",
           "\tflux\tdeltax\tdeltay\n1.5\t0.25\t-2\n-3\t0\t0.5\n",
           "flux deltax deltay q u\n1.5 0.25 -2 0 \"\"\n-3 0 0.5 \"\" \"\"\n",
           "flux;deltax;deltay\n1,5;0,25;\u22122\n\u20133;0;0,5\n",
           "0.15D+01 25d-2 -2.D0\n-0.3D1 0 5D-1\n",
           "Flux Density (Jy),Delta X,Delta-Y [degrees]\n1.5,0.25,-2\n-3,0,0.5\n",
           "Stokes I  delta x  delta y\n1.5 0.25 -2\n-3 0 0.5\n",
           "Flux mJy\tdeltax_arcmin\tdeltay/deg\n1500\t15\t-2\n-3000\t0\t0.5\n",
           "# Above 5 mJy, within 30arcsec, in Jy\nflux deltax deltay\n1.5 0.25 -2\n-3 0 0.5",
       }) {
    SCOPED_TRACE(content);
    const auto model = read_text(content);
    expect_the_two_points(model);
    EXPECT_TRUE(model.warnings.empty());
  }
}

TEST(Table, WarnsOfWordsAboveBareNumbersThatItDidNotHeed) {
  for (const std::string top : {"CLEAN components of 3C 286\n", "# offsets in arcsec\n"}) {
    const auto model = read_text(top + "1.5 0.25 -2\n-3 0 0.5\n");
    expect_the_two_points(model);
    EXPECT_TRUE(says(model.warnings.at(0).text, "model.cc\": line 1 is not a header"));
  }
}

TEST(Table, TakesALineThatGivesEachColumnItsUnit) {
  for (const std::string top : {
           "# units: mJy arcmin deg\nflux deltax deltay name\n",
           "flux deltax deltay name\n# mJy arcmin deg -\n",
           "# flux deltax deltay name\n# (millijansky) (arcminutes) (degrees)\n",
           "flux[mJy] deltax deltay name\n[mJy] [arcmin] [deg]\n",
       }) {
    SCOPED_TRACE(top);
    const auto model = read_text(top + "1500 15 -2 a\n-3000 0 0.5 b\n");
    expect_the_two_points(model);
    EXPECT_TRUE(model.warnings.empty());
  }
  expect_the_two_points(
      read_text("name,flux,deltax,deltay\n,mJy,deg,deg\na,1500,.25,-2\n,-3e3,0,.5"));
}

TEST(Table, WarnsOfAnyOtherUnitThatAColumnMayNeed) {
  for (const auto& [top, cause] : std::initializer_list<Refusal>{
           {"# Fluxes are in uJy.\nflux deltax deltay\n", "line 1 speaks of uJy"},
           {"# flux units = 1e-6 Jy\nflux deltax deltay\n", "line 1 speaks of 1e-6 Jy"},
           {"# Fluxes in 10^-3 Jy\nflux deltax deltay\n", "speaks of 10^-3 Jy"},
           {"# Jy deg deg\n# mJy mas mas\nflux deltax deltay\n", "line 2 gives other units"},
           {"flux[Jy] deltax deltay\n# mJy deg deg\n", "line 2 gives other units"},
           {"Offsets in arcseconds\nflux deltax deltay\n", "line 1 speaks of arcsecond"},
           {"flux deltax deltay # (mas)\n", "line 1 speaks of mas"},
           {"flux deltax deltay\n\n# Jy mas\n", "line 3 speaks of mas"},
           {"flux deltax deltay major[mas] minor[mas] posangle\n# all in mas\n", "line 2"}}) {
    const auto model = read_text(std::string(top) + "1.5 0.25 -2\n-3 0 0.5\n");
    expect_the_two_points(model);
    EXPECT_TRUE(says(only_warning(model, "ignored-unit"), cause));
  }
  EXPECT_TRUE(says(only_warning(read_text("flux ra dec\n1 0 0\n2 0 0 # uJy\n"), "ignored-unit"),
                   "line 3 speaks of uJy"));
  EXPECT_TRUE(read_text("# Sizes in mas\nflux ra dec major[mas] minor[mas] posangle\n1 0 0\n")
                  .warnings.empty());
}

TEST(Table, NamesTheColumnsThatItIgnores) {
  for (const auto& [content, cause] : std::initializer_list<Refusal>{
           {"flux deltax snr deltay\n1.5 0.25 9 -2\n-3 0 8 0.5\n", R"(column "snr" is unknown)"},
           {"RA and Dec of a field\nid,Seen by,flux,deltax,deltay,Remarks,e_flux [mJy],kind\n"
            "a,the VLA and WSRT,1.5,0.25,-2,\"bright, and wide\",3,S\nb,,-3,0,0.5,,,\n",
            R"(columns "id", "Seen by", "Remarks", "e_flux [mJy]", "kind" are)"},
           {"# a b c d deltay deltax flux\n7 7 7 7 -2 0.25 1.5\n7 7 7 7 0.5 0 -3\n", R"("d" are)"},
           {"flux\tMy notes\tdeltax\tdeltay\n1.5\tvery bright\t0.25\t-2\n-3\t\t0\t0.5\n",
            "My notes"},
           {",flux,deltax,deltay\n0,1.5,0.25,-2\n1,-3,0,0.5\n", "first column has no name"},
           {"\tflux\tdeltax\tdeltay\n0\t1.5\t0.25\t-2\n1\t-3\t0\t0.5\n", "first column"},
           {R"("","flux","deltax","deltay")"
            "\n\"1\",1.5,0.25,-2\n\"2\",-3,0,0.5",
            "first column"}}) {
    SCOPED_TRACE(content);
    const auto model = read_text(content, "saved.csv");
    expect_the_two_points(model);
    EXPECT_TRUE(says(only_warning(model, "ignored-column"), cause));
  }
}

TEST(Table, WarnsOfALastRowThatSumsTheOthers) {
  const std::string rows = "flux,ra,dec,name\n2,10,-5\n0.5,11,-6\n";
  EXPECT_TRUE(says(only_warning(read_text(rows + "2.5,21,-11\n"), "odd-row"), "total"));
  EXPECT_TRUE(says(only_warning(read_text(rows + "2.5,0,0,Total\n"), "odd-row"), "total"));
  EXPECT_TRUE(read_text(rows + "2.5,12,-7\n").warnings.empty());
}

TEST(Table, ReadsAHeaderInWords) {
  const Component row = only_row(
      "Stokes I,Right Ascension,Declination,Major Axis (arcsec),Minor Axis (arcsec),Position Angle,"
      "Spectral Index,Reference Frequency (MHz)\n4,30,\u221200:30:00,72,36,20,-1.1,74\n");
  EXPECT_DOUBLE_EQ(origin_of(row).dec, radians(-0.5));
  EXPECT_DOUBLE_EQ(row.shape.minor, radians(0.01));
  EXPECT_DOUBLE_EQ(row.shape.position_angle, radians(20));
  EXPECT_EQ(row.spectrum.terms, std::vector{-1.1});
  EXPECT_EQ(row.spectrum.reference_frequency, 74e6);
}

TEST(Table, KeepsHashesAndBlanksInNames) {
  const Component row = only_row("flux,deltax,deltay,name,q\n1,0,0,knot #2,0.5\n");
  EXPECT_EQ(row.name, "knot #2");
  EXPECT_EQ(row.flux.q, 0.5);
  EXPECT_EQ(only_row("name,flux,deltax,deltay\n\"#1\",1,0,0\n").name, "#1");
  EXPECT_EQ(only_row("name\tflux\tdeltax\tdeltay\tq\n3C 286\t1\t0\t0\n").name, "3C 286");
}

TEST(Table, ReadsDecimalCommasBesideAnglesThatStayedText) {
  const Component row = only_row("flux;ra;dec\n1,234;01:00:00.0;-00:30:00,0\n");
  EXPECT_EQ(row.flux.i, 1.234);
  EXPECT_DOUBLE_EQ(origin_of(row).ra, radians(15));
  EXPECT_DOUBLE_EQ(origin_of(row).dec, radians(-0.5));
}

TEST(Table, NeverTakesADamagedFirstRowForATitle) {
  for (const std::string row : {"1.O 0 0", "l.0 O.O O.O", "nan nan nan", "missing 0", "1.0",
                                "1.0x0x0", "#DIV/0! 0 0", "1.0 lost lost lost", "none none none"}) {
    EXPECT_TRUE(says(refusal_of(row + "\n1 0 0\n"), "line 1: ")) << row;
    EXPECT_TRUE(says(refusal_of("flux deltax deltay\n" + row + "\n1 0 0\n"), "line 2: ")) << row;
    EXPECT_TRUE(says(refusal_of("# flux deltax deltay\n" + row + "\n1 0 0\n"), "line 2: ")) << row;
  }
}

TEST(Table, RefusesFaultyHeaders) {
  expect_refusals(
      "model.cc",
      {
          {"# flux deltax deltay in mas\n1 0 0", "has 3 cell(s), but the header has 5"},
          {"Name,Type,Ra,Dec,I,MajorAxis\na,POINT,0,0,1,0", "a WSClean or BBS list"},
          {"# flux ra dec id\n1 0 0 7\n# ra dec flux id\n0 0 1 8", "line 3: the comment"},
          {"# flux deltax dy\n1 0 0", "line 1: the column \"dy\" is unknown"},
          {"# x y flux\n1 0 0",
           R"(the columns "x", "y" are unknown, and the header has no position)"},
          {"east north jansky\n1 0 0", "an unknown header"},
          {"flux deltax deltay I\n1 0 0 1", R"("I" repeats "flux")"},
          {"flux deltax deltay ra dec\n1 0 0 0 0", "both offsets and absolute positions"},
          {"flux q u\n1 0 0", "no position"},
          {"q ra dec\n1 0 0", "no flux"},
          {"flux ra q\n1 0 0", "ra needs a column dec"},
          {"flux ra dec major minor\n1 0 0 1 1", "major needs a column posangle"},
          {"flux ra dec spectral_index\n1 0 0 1", "spectral_index needs a column ref_freq"},
          {"flux[MJy] ra dec\n1 0 0", "flux cannot be in \"MJy\"; use Jy, mJy"},
          {"flux ra dec[h]\n1 0 0", "dec cannot be in \"h\""},
          {"flux deltax deltay\nJy mas\n1 0 0", "line 2: \"Jy mas\" gives units"},
          {"# Jy mas mas\n1 0 0", "line 1: \"Jy mas mas\" gives units"},
          {"flux[Jy] ra dec\nmJy deg deg\n1 0 0", "gives units"},
          {"# flux ra dec\n1 0 0\n# ra dec flux\n0 0 1", "line 3: the comment"},
      });
}

TEST(Table, RefusesFaultyRows) {
  expect_refusals("model.cc",
                  {
                      {"1 0 0\r\n\r\n1 0 0 0", "line 3: \"1 0 0 0\" has 4 cell(s)"},
                      {"flux ra dec q u v\n1 0 0 0.1", "has 4 cell(s), but the header has 6"},
                      {"flux,ra,dec\n1,5,0,0", "has 4 cell(s), but the header has 3"},
                      {",flux,ra,dec,q\n7.5,1,0,0", "\"7.5\" is in column 1, which has no name"},
                      {"flux,,ra,dec\n1,7,0,0", "\"7\" is in column 2, which has no name"},
                      {"flux;ra;dec\n1\u00A0234;0;0", "no-break space"},
                      {"15d30 0 0", "\"15d30\""},
                      {"-\u22121 0 0", "flux is"},
                      {"flux,ra,dec\n1,,0", "ra is empty"},
                      {"flux,ra,dec,q\n1,0,0,#N/A", "q is \"#N/A\""},
                      {"flux,ra,dec\n\"1,0,0", "never closes"},
                      {"flux,ra,dec\n\"1\"5,0,0", "\"5\" follows a closing quote"},
                      {"inf 0 0", "flux is inf"},
                      {"1e999 0 0", "flux is \"1e999\""},
                      {"+-1 0 0", "flux is \"+-1\""},
                      {"1 60 0", "line 1: the component is off the sky"},
                      {"1 0 0 -1 1 0", "an axis is -1 degrees"},
                      {"1,0,0,1,,0", "minor is empty"},
                      {"flux,ra,dec,major,minor,posangle\n1,0,0,2,1,", "posangle is empty"},
                      {"flux,ra,dec,spectral_index,ref_freq\n1,0,0,-1,", "ref_freq is empty"},
                      {"flux ra dec\n1 0 91", "the declination is 91 degrees"},
                      {"flux ra dec\n1 0 10:60:00", "dec is \"10:60:00\""},
                      {"flux ra dec\n1 0 10:00:-1", "dec is \"10:00:-1\""},
                      {"flux ra dec\n1 0 1h00m00s", "dec is \"1h00m00s\""},
                      {"flux ra dec\n1 30:00:00 0", "beyond 24 hours"},
                      {"flux ra dec\n", "no components"},
                  });
}

TEST(Table, RefusesWhatCouldBeReadInTwoWays) {
  expect_refusals(
      "model.cc",
      {
          {"flux;ra;dec\n1.234;0,5;0", "use one decimal mark"},
          {"flux;ra;dec\n1,5;0;0\n1.234;0;0", R"("1,5" (line 2) has a comma but "1.234" (line 3))"},
          {"flux,ra,dec\n\"1,234\",0,0", "line 2: the comma in \"1,234\" could be"},
          {"flux ra dec\n1 12.30.00.0 0", "ra is \"12.30.00.0\""},
          {"flux ra dec\n1 12:30.5 0", "ra is \"12:30.5\""},
          {"flux ra[deg] dec\n1 12:30:00 0", "counts hours, but the header gives another unit"},
      });
}

TEST(Table, LosesNoRowAtTheEdgeOfABuffer) {
  constexpr int rows = 40'000;
  std::string content;
  for (int row = 1; row <= rows; ++row) content += std::to_string(row) + " 0.125 0.25\r\n";
  EXPECT_EQ(total_flux(read_text(content)), rows * (rows + 1.0) / 2);
  EXPECT_TRUE(says(refusal_of(content + "x 0 0"), "line 40001: "));
}

}  // namespace
}  // namespace skymodel::test
