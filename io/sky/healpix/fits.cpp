// A HEALPix map in FITS: a table with a column for each Stokes parameter.

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/healpix/sky_map.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

bool select_map(FitsFile& fits) {
  if (fits.hdu_count() < 2) return false;
  fits.select(2);
  return lower_case(fits.text("PIXTYPE").value_or("")) == "healpix";
}

/// Its cells may each hold many pixels.
std::vector<double> map_column(const FitsFile& fits, const FitsColumn& column) {
  const double count = static_cast<double>(fits.row_count()) * static_cast<double>(column.repeat);
  if (!column.numeric || count < 1 || count > limits::pixels) {
    fail(ErrorKind::unsupported, "the column {} should hold from 1 to {} numbers, and does not",
         quote(column.name), limits::pixels);
  }
  std::vector<double> values(static_cast<std::size_t>(count));
  fits.read(column, 1, values);
  return values;
}

/// From 1 for Q to 3 for V, and 0 for any other column.
std::size_t polarised_parameter(const FitsColumn& column) {
  const std::string name = lower_case(column.name);
  for (std::size_t parameter = 1; parameter < 4; ++parameter) {
    const std::string letter(1, "iquv"[parameter]);
    if (name == letter || name == letter + "_stokes" || name == "stokes_" + letter ||
        name.starts_with(letter + "_pol") || name.starts_with(letter + "-pol"))
      return parameter;
  }
  return 0;
}

void read_layout(const FitsFile& fits, const ModelOptions& options, SkyMap& map) {
  const std::string ordering = lower_case(fits.text("ORDERING").value_or(""));
  if (!is_one_of(ordering, {"ring", "nested", "nest"})) {
    fail(ErrorKind::unsupported, "ORDERING is {}; it must be RING or NESTED", quote(ordering));
  }
  map.nested = ordering != "ring";
  map.nside = std::llround(std::clamp(fits.number("NSIDE").value_or(0), -1e18, 1e18));
  std::string frame = fits.text("COORDSYS").value_or("");
  if (frame.empty()) frame = options.map_frame;
  if (frame.empty()) {
    fail(ErrorKind::input, "it states no frame; give --map-frame as galactic or equatorial");
  }
  map.frame = to_sky_frame(frame);
}

/// Returns how many pixels are blank in the first map.
std::size_t read_maps(const FitsFile& fits, const std::vector<FitsColumn>& columns,
                      const ModelOptions& options, FluxColumns& fluxes, Warnings& warnings) {
  const auto unit_of = [&](const FitsColumn& column) {
    return parse_brightness_unit(
        column.unit.empty() ? fits.text("BUNIT").value_or(columns.front().unit) : column.unit,
        options.map_unit);
  };
  fluxes.unit = unit_of(columns.front());
  const bool has_iau_signs = lower_case(fits.text("POLCCONV").value_or("")) == "iau";
  std::size_t blanks = 0;
  for (const FitsColumn& column : columns) {
    const bool is_first = &column == &columns.front();
    const std::size_t parameter = polarised_parameter(column);
    if ((parameter == 0 && !is_first) || !fluxes.stokes.at(parameter).empty()) {
      warnings.push_back(warning("ignored-column", "its column {} is ignored", quote(column.name)));
      continue;
    }
    std::vector<double>& values = fluxes.stokes.at(parameter) = map_column(fits, column);
    if (is_first) fluxes.rows = values.size();
    const BrightnessUnit unit = unit_of(column);
    if (values.size() != fluxes.rows || unit.kind != fluxes.unit.kind) {
      fail(ErrorKind::input, "the column {} has another length or kind of unit than the first",
           quote(column.name));
    }
    const double scale =
        unit.scale / fluxes.unit.scale * (parameter == 2 && !has_iau_signs ? -1 : 1);
    for (double& value : values) {
      constexpr double unseen = -1.6375e30;
      const bool blank = std::isnan(value) || std::abs(value / unseen - 1) < 1e-5;
      value = blank ? 0 : value * scale;
      blanks += blank && is_first ? 1 : 0;
    }
  }
  return blanks;
}

}  // namespace

bool has_healpix_table(const FileHead& head) {
  return select_map(*head.fits);
}

ModelFile read_healpix(const ModelRequest& request) {
  const ModelOptions& options = request.options;
  FitsFile fits(request.path);
  if (!select_map(fits))
    fail(ErrorKind::input, "its first extension has no PIXTYPE of HEALPIX; check the model format");
  SkyMap map;
  read_layout(fits, options, map);
  std::vector<FitsColumn> columns = fits.columns();
  if (!columns.empty() &&
      (fits.text("INDXSCHM") == "EXPLICIT" || lower_case(columns.front().name) == "pixel")) {
    for (const double pixel : map_column(fits, columns.front()))
      map.pixels.push_back(std::abs(pixel) < 4e18 ? std::llround(pixel) : -1);
    columns.erase(columns.begin());
  }
  if (columns.empty()) fail(ErrorKind::input, "its table has no column of brightness");

  ModelFile model;
  FluxColumns& fluxes = map.fluxes;
  if (const std::size_t blanks = read_maps(fits, columns, options, fluxes, model.warnings);
      blanks > 0) {
    model.warnings.push_back(
        warning("blank-pixels", "{} of its pixels are blank, and are taken as 0", blanks));
  }
  if (!map.pixels.empty() && map.pixels.size() != fluxes.rows) {
    fail(ErrorKind::input, "it lists {} pixels, but has {} values", map.pixels.size(), fluxes.rows);
  }
  double frequency = frequency_on_card(fits);
  if (frequency == 0) frequency = options.ref_freq.value_or(0);
  if (fluxes.unit.needs_frequency())
    frequency = reference_frequency(frequency, options, "a map in kelvin");
  if (options.default_index)
    frequency = reference_frequency(frequency, options, "a spectral index");
  if (frequency != 0) model.stated_frequency = frequency;
  fluxes.reference_frequencies = {frequency};
  fluxes.indices = {options.default_index.value_or(0)};
  add_map(model, std::move(map), options);
  return model;
}

}  // namespace skymodel::io
