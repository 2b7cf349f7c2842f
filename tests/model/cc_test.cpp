#include <array>
#include <cmath>
#include <vector>

#include <fitsio.h>
#include <zlib.h>

#include "tests/model/models.hpp"

namespace skymodel::test {
namespace {

struct Column {
  std::string name;
  std::vector<double> cell;
  std::string unit = {};
};

/// A CC table of one row.
struct Table {
  std::vector<Column> columns;
  int version = 1;
};

Table point(double flux = 1, int version = 1) {
  return {{{"FLUX", {flux}, "JY"}, {"DELTAX", {0.5}, "DEGREES"}, {"DELTAY", {0.25}}}, version};
}

Table point_with(const std::vector<Column>& more) {
  Table table = point();
  table.columns.insert(table.columns.end(), more.begin(), more.end());
  return table;
}

Table aips_shape(double major, double minor, double angle, double type) {
  return point_with(
      {{"MAJOR AX", {major}}, {"MINOR AX", {minor}}, {"POSANGLE", {angle}}, {"TYPE OBJ", {type}}});
}

void write_card(fitsfile* file, std::string text, int& status) {
  std::array<char, FLEN_CARD> card{};
  int action = 0;
  fits_parse_template(text.data(), card.data(), &action, &status);
  const std::string keyword = text.substr(0, text.find(' '));
  if (action < 0) {
    fits_delete_key(file, keyword.substr(1).c_str(), &status);
  } else {
    fits_update_card(file, keyword.c_str(), card.data(), &status);
  }
}

void write_table(fitsfile* file, Table table, int& status) {
  fits_create_tbl(file, BINARY_TBL, 0, 0, nullptr, nullptr, nullptr, "AIPS CC", &status);
  fits_write_key_lng(file, "EXTVER", table.version, "", &status);
  int number = 0;
  for (Column& column : table.columns) {
    std::string form = std::to_string(column.cell.size()) + "E";
    fits_insert_col(file, ++number, column.name.data(), form.data(), &status);
    write_card(file, "TUNIT" + std::to_string(number) + " = '" + column.unit + "'", status);
  }
  number = 0;
  for (Column& column : table.columns) {
    fits_write_col_dbl(file, ++number, 1, 1, std::ssize(column.cell), column.cell.data(), &status);
  }
}

/// The bytes of an image with tables. A card replaces the usual one, and "-KEY" removes it.
std::string fits(const std::vector<Table>& tables, const std::vector<std::string>& cards = {}) {
  const ScratchFolder folder;
  fitsfile* file = nullptr;
  int status = 0;
  fits_create_diskfile(&file, (folder / "new").c_str(), &status);
  std::array<long, 4> shape = {2, 2, 1, 1};
  fits_create_img(file, FLOAT_IMG, shape.size(), shape.data(), &status);
  for (const char* card :
       {"CTYPE1 = 'RA---SIN'", "CRVAL1 = 150.000000001", "CDELT1 = -0.25", "CTYPE2 = 'DEC--SIN'",
        "CRVAL2 = -60.0", "CDELT2 = 0.25", "CTYPE3 = 'FREQ'", "CRVAL3 = 1.5D9", "CTYPE4 = 'STOKES'",
        "CRVAL4 = 1.0", "CRPIX4 = 1.0", "EPOCH = 2000.0"}) {
    write_card(file, card, status);
  }
  for (const std::string& card : cards) write_card(file, card, status);
  for (const Table& table : tables) write_table(file, table, status);
  fits_close_file(file, &status);
  EXPECT_EQ(status, 0);
  return read_bytes(folder / "new");
}

std::string gzip(const std::string& bytes) {
  const ScratchFolder folder;
  gzFile file = gzopen((folder / "packed").c_str(), "wb");
  gzfwrite(bytes.data(), 1, bytes.size(), file);
  gzclose(file);
  return read_bytes(folder / "packed");
}

/// Overwrites the value of the last card with this keyword, as CFITSIO would not.
std::string with_value(std::string bytes, const std::string& keyword, const std::string& value) {
  return bytes.replace(bytes.rfind(keyword) + 10, 20, std::string(20 - value.size(), ' ') + value);
}

Component component_of(const Table& table, const std::vector<std::string>& cards = {}) {
  return read_text(fits({table}, cards)).sky.components.at(0);
}

TEST(Cc, PlacesOffsetsEastAndNorthOfTheImagesCentre) {
  const auto model = read_text(fits({point(-2)}));
  EXPECT_EQ(model.format, "cc");
  EXPECT_EQ(model.stated_frequency, 1.5e9);
  EXPECT_TRUE(model.warnings.empty());
  const Component& row = model.sky.components.at(0);
  EXPECT_EQ(row.flux.i, -2);
  EXPECT_DOUBLE_EQ(row.position.l, radians(0.5));
  EXPECT_DOUBLE_EQ(row.position.m, radians(0.25));
  EXPECT_DOUBLE_EQ(origin_of(row).ra, radians(150.000000001));
  EXPECT_DOUBLE_EQ(origin_of(row).dec, radians(-60));
}

TEST(Cc, TurnsOffsetsByCrota2) {
  const Position position = component_of(point(), {"CROTA2 = 30.0"}).position;
  EXPECT_NEAR(position.l, radians(std::sqrt(3) / 4 - 0.125), 1e-16);
  EXPECT_NEAR(position.m, radians(0.25 + std::sqrt(3) / 8), 1e-16);
}

TEST(Cc, ReadsGaussiansInBothForms) {
  for (const Table& table :
       {aips_shape(0.5, 0.25, 30, 1), point_with({{"PARMS", {0.5, 0.25, 30, 1}}}),
        point_with({{"PARMS", {0.5, 0.25, 30, 11, -1}}})}) {
    const Shape shape = component_of(table).shape;
    EXPECT_EQ(shape.kind, ShapeKind::gaussian);
    EXPECT_DOUBLE_EQ(shape.major, radians(0.5));
    EXPECT_DOUBLE_EQ(shape.minor, radians(0.25));
    EXPECT_DOUBLE_EQ(shape.position_angle, radians(30));
  }
  EXPECT_EQ(component_of(aips_shape(1, 1, 0, 0)).shape.kind, ShapeKind::point);
  EXPECT_EQ(component_of(aips_shape(1, 1, 0, 1), {"CROTA2 = 5.0"}).shape.kind, ShapeKind::gaussian);
}

TEST(Cc, TakesTheMajorAxisOfASphereAsItsRadius) {
  for (const Table& table :
       {aips_shape(0.25, 0, 0, 3), point_with({{"PARMS", {0.25, 7, 30, 13, -1}}})}) {
    const Shape shape = component_of(table, {"CROTA2 = 5.0"}).shape;
    EXPECT_EQ(shape.kind, ShapeKind::sphere);
    EXPECT_DOUBLE_EQ(shape.major, radians(0.5));
    EXPECT_DOUBLE_EQ(shape.minor, radians(0.5));
    EXPECT_EQ(read_text(fits({table})).warnings.at(0).code, "cc-sphere");
  }
}

TEST(Cc, WinsOverTheImageUnlessTheFormatIsNamed) {
  const std::vector<std::string> cards = {"CRPIX1 = 1", "CRPIX2 = 1"};
  EXPECT_EQ(read_text(fits({point()}, cards)).format, "cc");
  EXPECT_TRUE(says(refusal_of(fits({point()}, cards), "map", "image"), "no components"));
  EXPECT_TRUE(says(refusal_of(fits({}, cards), "map", "cc"), "no AIPS CC table"));
}

TEST(Cc, CountsAnInvalidRowAsDroppable) {
  const ScratchFolder folder;
  for (const Table& table :
       {point(NAN), aips_shape(NAN, 1, 0, 1), point_with({{"DELTAZ", {NAN}}})}) {
    const auto path = folder.write("map", fits({table}));
    EXPECT_TRUE(says(error_from([&] { read_model_file(path); }), "--drop-invalid"));
    EXPECT_TRUE(says(error_from([&] { read_model_file(path, {.drop_invalid = true}); }),
                     "no valid components"));
  }
}

TEST(Cc, TakesObitsTermsAsNaturalLogarithms) {
  const Table table = point_with({{"DELTAZ", {0}}, {"PARMS", {0, 0, 0, 10, -0.7, -0.2, 0}}});
  const Spectrum spectrum = component_of(table, {"CTYPE3 = 'SPECLOGF'", "RFALPHA = 1E9"}).spectrum;
  EXPECT_EQ(spectrum.law, SpectralLaw::logarithmic);
  ASSERT_EQ(spectrum.terms.size(), 2);
  const double x = std::log(3e9 / spectrum.reference_frequency);
  EXPECT_NEAR(std::exp(spectrum.terms[0] * x + spectrum.terms[1] * x * x), 0.559175, 1e-6);

  EXPECT_TRUE(component_of(point_with({{"PARMS", {0, 0, 0, 0, -0.7}}})).spectrum.terms.empty());
  EXPECT_TRUE(says(refusal_of(fits({table}, {"-CTYPE3"})), "no frequency axis"));
}

TEST(Cc, ReadsTheHighestVersionUnlessAskedForAnother) {
  const ScratchFolder folder;
  const auto path = folder.write("map", fits({point(1, 1), point(7, 7), point(3, 3)}));
  const auto highest = read_model_file(path);
  EXPECT_EQ(total_flux(highest), 7);
  EXPECT_EQ(highest.cc_version, 7);
  EXPECT_EQ(highest.cc_versions, (std::vector{1, 3, 7}));
  EXPECT_EQ(total_flux(read_model_file(path, {.cc_version = 3})), 3);
  EXPECT_TRUE(says(error_from([&] { read_model_file(path, {.cc_version = 2}); }),
                   "no CC table of version 2; choose one of 1, 3, 7"));
  EXPECT_TRUE(says(refusal_of(fits({point(), point()})), "HDU 3 has EXTVER 1"));
}

TEST(Cc, FollowsTheStokesAxis) {
  const auto fluxes = [](const std::vector<std::string>& cards) {
    const Stokes flux = component_of(point(), cards).flux;
    return std::vector{flux.i, flux.q, flux.u, flux.v};
  };
  EXPECT_EQ(fluxes({"-CTYPE4"}), (std::vector{1., 0., 0., 0.}));
  EXPECT_EQ(fluxes({"CRVAL4 = 2"}), (std::vector{0., 1., 0., 0.}));
  EXPECT_EQ(fluxes({"CRPIX4 = -1"}), (std::vector{0., 0., 1., 0.}));
  EXPECT_EQ(fluxes({"-CRPIX4"}), (std::vector{1., 0., 0., 0.}));
  EXPECT_EQ(fluxes({"-CTYPE4", "STOKES = 'U'"}), (std::vector{0., 0., 1., 0.}));
  EXPECT_EQ(fluxes({"CRVAL4 = 4"}), (std::vector{0., 0., 0., 1.}));

  using enum Correlation;
  for (const auto& [code, hand] : {std::pair{-1, rr}, {-2, ll}, {-5, xx}, {-6, yy}}) {
    const auto model = read_text(fits({point()}, {"CRVAL4 = " + std::to_string(code)}));
    EXPECT_EQ(model.single_hand, hand);
    EXPECT_EQ(total_flux(model), 1);
  }
  EXPECT_FALSE(read_text(fits({point()})).single_hand);
  EXPECT_TRUE(says(refusal_of(with_value(fits({point()}), "NAXIS4", "4")), "has 4 planes"));
}

TEST(Cc, ReadsTheFrame) {
  const auto frame = [](const std::vector<std::string>& cards) {
    return origin_of(component_of(point(), cards)).frame;
  };
  EXPECT_EQ(frame({}), Frame::j2000);
  EXPECT_EQ(frame({"EPOCH = 1950.0"}), Frame::b1950);
  EXPECT_EQ(frame({"EQUINOX = 'B1950'"}), Frame::b1950);
  EXPECT_EQ(frame({"-EPOCH", "RADESYS = 'FK4'"}), Frame::b1950);
  EXPECT_EQ(frame({"-EPOCH", "RADESYS = 'ICRS'"}), Frame::j2000);
}

TEST(Cc, WarnsOfWhatItHadToAssume) {
  const auto warning = [](const std::string& bytes) {
    return read_text(bytes).warnings.at(0).text;
  };
  EXPECT_TRUE(says(warning(fits({point()}, {"-EPOCH"})), "taken as J2000"));
  EXPECT_TRUE(says(warning(fits({point(0)})), "1 of its 1 rows have no flux"));
  EXPECT_TRUE(says(warning(with_value(fits({point(), point(1, 2)}), "NAXIS3", "2")), "a cube"));
}

TEST(Cc, RefusesImagesThatItCannotPlace) {
  for (const auto& [card, cause] : std::initializer_list<Refusal>{
           {"XPXOFF = 3.0", "XPXOFF is 3"},
           {"YPXOFF = -1.0", "YPXOFF is -1"},
           {"HISTORY AIPS   IMAGE ITYPE=2 XPOFF=  0.00000000 YPOFF= -0.50000000", "YPOFF is -0.5"},
           {"CTYPE1 = 'RA---TAN'", "\"RA---TAN\""},
           {"CTYPE2 = 'DEC--NCP'", "\"DEC--NCP\""},
           {"PV2_2 = 0.5", "slant SIN"},
           {"PC1_3 = 0.1", "PC1_3 is 0.1"},
           {"B_0_2 = 0.1", "a distortion"},
           {"CROTA1 = 5.0", "skewed axes"},
           {"CUNIT1 = 'rad'", "CUNIT1 is \"rad\""},
           {"EPOCH = 1975.0", "equinox 1975"},
           {"RADESYS = 'GAPPT'", "\"GAPPT\""},
           {"RADESYS = 'FK4'", "\"FK4\" at equinox 2000"},
           {"CRVAL4 = -3", "cross-hand"},
           {"CRVAL4 = 7", "no Stokes parameter"},
           {"-CRVAL2", "no CRVAL2"},
           {"CRVAL2 = 95.0", "declination is 95"},
       }) {
    EXPECT_TRUE(says(refusal_of(fits({point()}, {std::string(card)})), cause)) << card;
  }
}

TEST(Cc, RefusesTablesThatItCannotPredict) {
  expect_refusals(
      "map.fits",
      {
          {fits({aips_shape(1, 1, 0, 2)}), "CC table 1: row 1: type 2 is a Gaussian convolved"},
          {fits({point_with({{"PARMS", {0, 0, 0, 20, 1}}})}), "tabulated spectrum"},
          {fits({aips_shape(1, 1, 0, 0.5)}), "type 0.5 is an unknown kind"},
          {fits({aips_shape(2, 1, 0, 1)}, {"CROTA2 = 5.0"}), "elliptical Gaussian"},
          {fits({aips_shape(2, 1, 0, 1)}, {"PC1_1 = -1.0"}), "elliptical Gaussian"},
          {fits({point()}, {"-CDELT2", "CD1_1 = -0.25", "CD2_2 = -0.25"}), "no CDELT2"},
          {fits({point_with({{"DELTAZ", {0.5}}})}), "DELTAZ is 0.5"},
          {fits({point(std::nan(""))}), "row 1: the flux is nan"},
          {fits({point_with({{"PARMS", {0, 0}}})}), "PARMS must hold 4 to"},
          {fits({point_with({{"MAJOR AX", {1}}})}), "MINOR AX is missing"},
          {fits({point_with({{"SPIX", {1}}})}), "\"SPIX\" is unknown"},
          {fits({point_with({{"DELTAZ", {0}, "ARCSEC"}})}), "is in \"ARCSEC\""},
          {with_value(fits({point()}), "NAXIS2", "0").substr(0, 8640), "no components"},
          {fits({}), "no CRPIX1"},
          {fits({}, {"GROUPS = T"}), "holds visibilities"},
      });
}

TEST(Cc, OpensAnyNamePlainOrPacked) {
  const std::string bytes = fits({point(2)});
  for (const char* name : {"~j0000+0248[1].fits", "a b (c).gz", "-", "map.fits+1", "map "}) {
    EXPECT_EQ(total_flux(read_text(bytes, name)), 2) << name;
    EXPECT_EQ(total_flux(read_text(gzip(bytes), name)), 2) << name;
  }
}

TEST(Cc, NeverFallsBackOnAnEarlierVersionOfATruncatedFile) {
  // Enough columns that the last header takes two blocks, and can be cut between them.
  Table later = point(2, 2);
  for (int index = 0; index < 12; ++index) later.columns.push_back({std::to_string(index), {0}});
  const std::string bytes = fits({point(), later});
  const std::size_t whole_first_table = fits({point()}).size();
  for (std::size_t size = 720; size < bytes.size(); size += 720) {
    if (size == 5760 || size == whole_first_table) continue;  // These are whole FITS files.
    EXPECT_TRUE(says(refusal_of(bytes.substr(0, size)), "truncated")) << size;
    EXPECT_TRUE(says(refusal_of(gzip(bytes.substr(0, size))), "truncated")) << size;
  }
}

TEST(Cc, RefusesADamagedGzipStream) {
  std::string packed = gzip(fits({point()}));
  EXPECT_TRUE(says(refusal_of(packed.substr(0, packed.size() / 2)), "gzip stream is truncated"));
  EXPECT_TRUE(says(refusal_of(packed.substr(0, packed.size() - 1)), "gzip stream is truncated"));
  packed[packed.size() - 8] ^= 1;  // The checksum.
  EXPECT_TRUE(says(refusal_of(packed), "gzip stream is damaged"));
}

TEST(Cc, RefusesAbsurdSizes) {
  const std::string bytes = fits({point()});
  for (const char* size : {"2000000000", "9223372036854775807", "-1"}) {
    for (const char* keyword : {"NAXIS2", "NAXIS3", "PCOUNT", "TFIELDS"}) {
      const std::string message = refusal_of(with_value(bytes, keyword, size));
      EXPECT_TRUE(says(message, "damaged")) << keyword << " = " << size;
    }
  }
  EXPECT_TRUE(says(refusal_of(gzip(with_value(bytes, "TFIELDS", "50000000"))), "impossible card"));
  // Times the 12 bytes of a row, this wraps around to a size that fits the file.
  EXPECT_TRUE(says(refusal_of(with_value(bytes, "NAXIS2", "1537228672809129302")), "the limit is"));
}

// The expected values below are from astropy.

TEST_F(RealData, CcTablesAreReadWhole) {
  struct Expected {
    const char* name;
    std::size_t rows;
    double flux;
  };
  for (const auto& [name, rows, flux] : std::initializer_list<Expected>{
           {"models/cc_aips_cyga_74MHz_b1950.fits.gz", 114, 16200.346908569},
           {"models/cc_obit_3c123_L.fits.gz", 431, 48.394467879},
           {"models/cc_obit_3c286_S_deltaz.fits.gz", 153, 9.814498428},
           {"models/cc_obit_meerkat_0408_speclnmf.fits.gz", 41, 16.909642992},
           {"models/cc_obit_meerkat_1934_L.fits.gz", 99, 15.345544494},
           {"pairs/3c277.1/model.fits.gz", 13, 2.498682200},
           {"pairs/j0000+0248/map.fits", 361, 0.038658980},
       }) {
    const auto model = read_model_file(real(name));
    EXPECT_EQ(model.sky.components.size(), rows) << name;
    EXPECT_NEAR(total_flux(model), flux, 1e-9) << name;
  }
}

TEST_F(RealData, CcHeadersGiveSpectrumHandFrameAndRotation) {
  const auto obit = read_model_file(real("models/cc_obit_3c286_L_spectral.fits.gz"));
  const Spectrum& spectrum = obit.sky.components.at(0).spectrum;
  EXPECT_EQ(spectrum.reference_frequency, 1.5e9);
  EXPECT_EQ(spectrum.terms, (std::vector{-0.5282260775566101, -0.041311267763376236}));

  EXPECT_EQ(read_model_file(real("pairs/j0000+0248/map.fits")).single_hand, Correlation::rr);

  // Where astropy.wcs puts the pixel of the first component.
  const Component row = read_model_file(real("pairs/3c277.1/model.fits.gz")).sky.components.at(0);
  EXPECT_EQ(origin_of(row).frame, Frame::b1950);
  EXPECT_NEAR(row.position.l, 9.427520719e-06, 1e-14);
  EXPECT_NEAR(row.position.m, -3.211371574e-06, 1e-14);
}

TEST_F(RealData, VisibilitiesAreRefusedAsSuch) {
  EXPECT_TRUE(says(error_from([] { read_model_file(real("pairs/3c111_c/vis.uvfits")); }),
                   "holds visibilities"));
}

}  // namespace
}  // namespace skymodel::test
