// AIPS CC tables in FITS, in AIPS's form (four shape columns) and Obit's (one vector, PARMS).

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/fits/fits_file.hpp"
#include "io/sky/aips/cc_image.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// The numbers of a row. PARMS is the four shape values, then the spectral terms.
struct Row {
  double flux = 0;
  double x = 0;
  double y = 0;
  double z = 0;
  std::vector<double> parameters = {};
};

constexpr long long shape_values = 4;
constexpr long long most_parameters = 4096;

/// Reads the rows of the selected table, whichever form it has.
class CcTable {
 public:
  explicit CcTable(const FitsFile& fits) : fits_(fits), unread_(fits.columns()) {
    // A column of no values is as good as absent.
    std::erase_if(unread_, [](const FitsColumn& column) { return column.repeat == 0; });
    flux_ = require("FLUX", "Jy");
    x_ = require("DELTAX", "deg");
    y_ = require("DELTAY", "deg");
    z_ = take("DELTAZ", "deg");
    if (const auto parms = take("PARMS", "")) {
      parameters_ = {*parms};
    } else if (const auto major = take("MAJOR AX", "deg")) {
      parameters_ = {*major, require("MINOR AX", "deg"), require("POSANGLE", "deg"),
                     require("TYPE OBJ", "")};
    }
    if (!unread_.empty()) {
      fail(ErrorKind::unsupported, "the column {} is unknown or out of place; remove it",
           quote(unread_.front().name));
    }
  }

  Row read(long long number) const {
    Row row;
    fits_.read(flux_, number, {&row.flux, 1});
    fits_.read(x_, number, {&row.x, 1});
    fits_.read(y_, number, {&row.y, 1});
    if (z_) fits_.read(*z_, number, {&row.z, 1});
    for (const FitsColumn& column : parameters_) {
      row.parameters.resize(row.parameters.size() + column.repeat);
      fits_.read(column, number, std::span(row.parameters).last(column.repeat));
    }
    if (row.parameters.empty()) row.parameters.resize(shape_values);
    return row;
  }

 private:
  std::optional<FitsColumn> take(std::string_view name, std::string_view unit) {
    const auto found = std::ranges::find(
        unread_, lower_case(name), [](const auto& column) { return lower_case(column.name); });
    if (found == unread_.end()) return {};
    FitsColumn column = *found;
    unread_.erase(found);

    const bool is_vector = name == "PARMS";
    const bool right_length =
        is_vector ? column.repeat >= shape_values && column.repeat <= most_parameters
                  : column.repeat == 1;
    if (!column.numeric || !right_length) {
      fail(ErrorKind::input, "the column {} must hold {} in each row; export the table again", name,
           is_vector ? fmt::format("{} to {} numbers", shape_values, most_parameters)
                     : "one number");
    }
    if (!column.unit.empty() && !lower_case(column.unit).starts_with(lower_case(unit))) {
      fail(ErrorKind::unsupported, "the column {} is in {}; convert it to {}", name,
           quote(column.unit), unit);
    }
    return column;
  }

  FitsColumn require(std::string_view name, std::string_view unit) {
    if (auto column = take(name, unit)) return *column;
    fail(ErrorKind::input, "the column {} is missing; export the table again", name);
  }

  const FitsFile& fits_;
  std::vector<FitsColumn> unread_;
  FitsColumn flux_, x_, y_;
  std::optional<FitsColumn> z_;
  std::vector<FitsColumn> parameters_;
};

/// The units digit is the shape, and the tens digit the kind of spectrum.
void require_predictable(double type) {
  if (type == 0 || type == 1 || type == 3 || type == 10 || type == 11 || type == 13) return;
  std::string_view what = "an unknown kind of component";
  if (type == 2 || type == 12) what = "a Gaussian convolved with the beam";
  if (type >= 20 && type < 30) what = "a component with a tabulated spectrum";
  fail(ErrorKind::unsupported,
       "type {} is {}, which skymodel cannot predict; use points, Gaussians and spheres (types 0, "
       "1 and 3, or 10, 11 and 13)",
       type, what);
}

Position position_of(const Row& row, const CcImage& image) {
  if (!std::isfinite(row.z)) return {row.z, row.z};
  if (row.z != 0) {
    fail(ErrorKind::unsupported,
         "DELTAZ is {:g}, and skymodel cannot place such a component; give its position as ra and "
         "dec in a text table",
         row.z);
  }
  const auto [east, north] = image.on_sky(row.x, row.y);
  return {east * degree, north * degree, image.centre};
}

Stokes stokes_of(double flux, Correlation correlation) {
  if (correlation == Correlation::q) return {.q = flux};
  if (correlation == Correlation::u) return {.u = flux};
  if (correlation == Correlation::v) return {.v = flux};
  return {.i = flux};
}

Shape gaussian_of(const Row& row, const CcImage& image) {
  const double major = row.parameters[0] * degree;
  const double minor = row.parameters[1] * degree;
  if (major == 0 && minor == 0) return {};
  if (std::abs(major - minor) > 0 && !image.keeps_angles()) {
    fail(ErrorKind::unsupported,
         "this is an elliptical Gaussian in an image that CROTA2, PC, CD or LONPOLE turns, and its "
         "position angle may or may not include that; give it in a text table");
  }
  return {ShapeKind::gaussian, major, minor, row.parameters[2] * degree};
}

Shape shape_of(const Row& row, const CcImage& image) {
  const double kind = std::fmod(row.parameters[3], 10);
  if (kind == 1) return gaussian_of(row, image);
  // A sphere has only a radius, in the place of the major axis.
  const double diameter = 2 * row.parameters[0] * degree;
  return kind == 3 && diameter != 0 ? Shape{ShapeKind::sphere, diameter, diameter} : Shape{};
}

Spectrum spectrum_of(const Row& row, const CcImage& image) {
  std::vector<double> terms(row.parameters.begin() + shape_values, row.parameters.end());
  while (!terms.empty() && terms.back() == 0) terms.pop_back();
  if (terms.empty()) return {};
  if (!image.frequency) {
    fail(ErrorKind::input,
         "the component has a spectrum, but the image has no frequency axis to refer it to; "
         "restore that axis in the header");
  }
  return {SpectralLaw::logarithmic, *image.frequency, std::move(terms)};
}

Component component_of(const Row& row, const CcImage& image) {
  const double type = row.parameters[3];
  require_predictable(type);
  return {.position = position_of(row, image),
          .flux = stokes_of(row.flux, image.correlation),
          .spectrum = type >= 10 ? spectrum_of(row, image) : Spectrum{},
          .shape = shape_of(row, image)};
}

void read_rows(const FitsFile& fits, const CcImage& image, const ModelOptions& options,
               ModelFile& model) {
  const long long rows = fits.row_count();
  if (rows > static_cast<long long>(limits::components)) {
    fail(ErrorKind::unsupported, "it has {} components, and the limit is {}; split it up", rows,
         limits::components);
  }
  const CcTable table(fits);
  long long without_flux = 0;
  for (long long number = 1; number <= rows; ++number) {
    at_numbered("row", number, [&] {
      const Row row = table.read(number);
      add_component(model, component_of(row, image), options);
      if (row.flux == 0) ++without_flux;
    });
  }
  const auto is_sphere = [](const Component& it) { return it.shape.kind == ShapeKind::sphere; };
  if (std::ranges::any_of(model.sky.components, is_sphere)) {
    model.warnings.push_back(
        warning("cc-sphere",
                "the width of a sphere is taken as its radius, as in Obit, though AIPS Memo 117 "
                "makes it the diameter; if it is that, halve MAJOR AX"));
  }
  if (without_flux > 0) {
    model.warnings.push_back(warning(
        "cc-no-flux",
        "{} of its {} rows have no flux, which is how Difmap writes the shapes that a CC table "
        "cannot hold; if it came from Difmap, use the .mod file.",
        without_flux, rows));
  }
}

/// The HDU of each version.
std::map<int, int> find_tables(FitsFile& fits) {
  std::map<int, int> tables;
  for (int hdu = 2; hdu <= fits.hdu_count(); ++hdu) {
    fits.select(hdu);
    if (fits.text("EXTNAME") != "AIPS CC") continue;
    const double version = fits.number("EXTVER").value_or(1);
    const bool valid = version >= 1 && version <= 1e9 && version == std::floor(version);
    if (!valid || !tables.emplace(static_cast<int>(version), hdu).second) {
      fail(ErrorKind::input,
           "the CC table in HDU {} has EXTVER {}; give each table its own whole number from 1", hdu,
           version);
    }
  }
  fits.select(1);
  return tables;
}

}  // namespace

bool has_cc_table(const FileHead& head) {
  return !find_tables(*head.fits).empty();
}

ModelFile read_cc(const ModelRequest& request) {
  FitsFile fits(request.path);
  const std::map<int, int> tables = find_tables(fits);
  if (tables.empty()) {
    fail(ErrorKind::input, "this FITS file has no AIPS CC table; check the model format");
  }

  ModelFile model;
  for (const auto& table : tables) model.cc_versions.push_back(table.first);
  const int version =
      request.options.cc_version != 0 ? request.options.cc_version : model.cc_versions.back();
  if (!tables.contains(version)) {
    fail(ErrorKind::input, "there is no CC table of version {}; choose one of {}", version,
         fmt::join(model.cc_versions, ", "));
  }
  model.cc_version = version;

  const CcImage image = read_cc_image(fits, model.warnings);
  model.stated_frequency = image.frequency;
  if (image.correlation > Correlation::v) model.single_hand = image.correlation;
  if (image.is_cube && tables.size() > 1) {
    model.warnings.push_back(warning(
        "cc-cube",
        "the image is a cube, which may have a CC table for each plane, but version {} is used at "
        "every frequency.",
        version));
  }

  fits.select(tables.at(version));
  at_numbered("CC table", version, [&] { read_rows(fits, image, request.options, model); });
  return model;
}

}  // namespace skymodel::io
