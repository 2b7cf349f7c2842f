#include <cmath>
#include <vector>

#include "tests/model/models.hpp"

namespace skymodel::test {
namespace {

constexpr double mas = radians(1 / 3.6e6);

std::vector<Component> components_of(std::string_view content) {
  return read_text(content, "model.mod").sky.components;
}

TEST(Difmap, MeasuresAnglesFromNorthThroughEast) {
  const Component row = components_of("2v 4V 150v 3.v 0.25 -40 1 5e9 -0.7v ! jet\n").at(0);
  EXPECT_EQ(row.flux.i, 2);
  EXPECT_NEAR(row.position.l / mas, 2, 1e-14);
  EXPECT_NEAR(row.position.m / mas, -2 * std::sqrt(3), 1e-14);
  EXPECT_EQ(row.shape.kind, ShapeKind::gaussian);
  EXPECT_DOUBLE_EQ(row.shape.major, 3 * mas);
  EXPECT_DOUBLE_EQ(row.shape.minor, 0.75 * mas);
  EXPECT_DOUBLE_EQ(row.shape.position_angle, radians(-40));
  EXPECT_EQ(row.spectrum.law, SpectralLaw::logarithmic);
  EXPECT_EQ(row.spectrum.reference_frequency, 5e9);
  EXPECT_EQ(row.spectrum.terms, std::vector{-0.7});
}

TEST(Difmap, FillsInShortLinesAsDifmapDoes) {
  const auto rows =
      components_of("1\n2 0 0 3\n3 0 0 3 1 0 0\n4 0 0 0 1 0 4 5e9 0\n0 0 0 3 1 0 2\n");
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[0].shape.kind, ShapeKind::point);
  EXPECT_EQ(rows[1].shape.kind, ShapeKind::gaussian);
  EXPECT_DOUBLE_EQ(rows[1].shape.minor, 3 * mas);
  EXPECT_EQ(rows[2].shape.kind, ShapeKind::point);
  EXPECT_EQ(rows[3].shape.kind, ShapeKind::point);
  EXPECT_TRUE(rows[3].spectrum.terms.empty());
}

TEST(Difmap, GivesTheFullWidthsOfDisksSpheresAndRings) {
  const auto rows = components_of("1 0 0 4 0.5 30 2\n1 0 0 4 0.5 30 3\n1 0 0 4 0.5 30 4\n");
  EXPECT_EQ(rows.at(0).shape.kind, ShapeKind::disk);
  EXPECT_EQ(rows.at(1).shape.kind, ShapeKind::sphere);
  EXPECT_EQ(rows.at(2).shape.kind, ShapeKind::ring);
  for (const Component& row : rows) {
    EXPECT_DOUBLE_EQ(row.shape.major, 4 * mas);
    EXPECT_DOUBLE_EQ(row.shape.minor, 2 * mas);
    EXPECT_DOUBLE_EQ(row.shape.position_angle, radians(30));
  }
}

TEST(Difmap, ContinuesDataButNotComments) {
  const auto rows = components_of("! Flux \\\r\n1 2 \\\r\n 90\r\n3 ! core \\\r\n4\r\n");
  ASSERT_EQ(rows.size(), 3);
  EXPECT_DOUBLE_EQ(rows[0].position.l, 2 * mas);
  EXPECT_EQ(rows[2].flux.i, 4);
}

TEST(Difmap, NotesItsCentreWithoutUsingItAsTheOrigin) {
  const auto model =
      read_text("! Center RA: 06 30 36.00000,  Dec: -00 30 00.00000 (1950.0)\n1 0 0\n", "fit");
  const Direction centre = model.stated_centre.value_or(Direction{});
  EXPECT_DOUBLE_EQ(centre.ra, radians(97.65));
  EXPECT_DOUBLE_EQ(centre.dec, radians(-0.5));
  EXPECT_EQ(centre.frame, Frame::b1950);
  EXPECT_FALSE(model.sky.components.at(0).position.origin);
}

TEST(Difmap, GivesOneResultHoweverItWasSaved) {
  for (const char* content :
       {"\uFEFF2\t4\t-90\t\r\n \r\n", "!\r2 4 -90", "0.2D+01v 4.0d0 \u221290v \n"}) {
    const Component row = components_of(content).at(0);
    EXPECT_EQ(row.flux.i, 2) << content;
    EXPECT_DOUBLE_EQ(row.position.l, -4 * mas) << content;
  }
}

TEST(Difmap, WarnsOfAnotherUnitInAComment) {
  EXPECT_TRUE(
      says(only_warning(read_text("! Flux (Jy) Radius (arcsec)\n1 2 0", "a.mod"), "ignored-unit"),
           "line 1 speaks of arcsec"));
  EXPECT_TRUE(read_text("! (Jy) (mas) (deg) (Hz)\n1 2 0", "a.mod").warnings.empty());
}

TEST(Difmap, RefusesByName) {
  expect_refusals("model.mod", {
                                   {"!\n1 0 0 1 1 0 5", "line 2: type 5 is a rectangle"},
                                   {"1 0 0 1 1 0 nan", "the type is nan"},
                                   {"1 0 0 1 1 0 6", "Sunyaev-Zel'dovich"},
                                   {"1 0 0 1 1 0 7", "the type is 7"},
                                   {"1 0 0 1 1 0 0.5", "the type is 0.5"},
                                   {"1 0 0 1 1 0 1 1e9 0 8", "\"8\" is a tenth field"},
                                   {"1 0 0 1 1 0 1 0 -0.7", "reference frequency is 0 Hz"},
                                   {"1\u00A00 0", "no-break space"},
                                   {"1 0,5 0", "the radius is \"0,5\""},
                                   {"1 0 0\n1 0 \\\n", "line 2 ends in a backslash"},
                                   {"select I, 1, 8\n1 0 0", "multi-model"},
                                   {"0 1 0", "no components"},
                               });
}

// Counts and sums are from numpy.
TEST_F(RealData, DifmapModelsAreReadWhole) {
  const auto clean = read_model_file(real("pairs/3c111_c/clean.mod"));
  EXPECT_EQ(clean.sky.components.size(), 1135);
  EXPECT_NEAR(total_flux(clean), 2.925370660, 1e-8);
  EXPECT_NEAR(clean.stated_centre.value_or(Direction{}).dec, radians(38.0266111611), 1e-11);

  const auto mixed = read_model_file(real("models/difmap_mixed_columns.mod")).sky.components;
  ASSERT_EQ(mixed.size(), 4);
  EXPECT_DOUBLE_EQ(mixed[0].shape.minor, 0.135110 * 0.0916782 * mas);
  EXPECT_EQ(mixed[3].shape.kind, ShapeKind::point);

  EXPECT_FALSE(read_model_file(real("models/difmap_no_center_3c345.mod")).stated_centre);
}

}  // namespace
}  // namespace skymodel::test
