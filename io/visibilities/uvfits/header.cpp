#include "io/visibilities/uvfits/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvfits/tables.hpp"

namespace skymodel::io::uvfits {
namespace {

struct Axis {
  double at(std::size_t index, double step) const {
    return value + (static_cast<double>(index) + 1 - pixel) * step;
  }

  std::size_t length = 1;
  std::size_t stride = 0;
  double value = 0;
  double increment = 1;
  double pixel = 1;
  bool has_increment = false;
};

using Axes = std::map<std::string, Axis>;

std::size_t read_count(const FitsFile& fits, const std::string& keyword, std::size_t limit) {
  const double value = fits.number(keyword).value_or(0);
  if (value < 1 || value > static_cast<double>(limit)) {
    fail(ErrorKind::input, "{} is {}; it must be from 1 to {}", keyword, value, limit);
  }
  return static_cast<std::size_t>(value);
}

/// Sets `numbers` to the size of a row's data.
Axes read_axes(const FitsFile& fits, std::size_t& numbers) {
  Axes axes;
  numbers = 1;
  for (std::size_t index = 2; index <= read_count(fits, "NAXIS", 16); ++index) {
    const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, index); };
    const Axis axis = {read_count(fits, key("NAXIS"), limits::channels),
                       numbers,
                       fits.number(key("CRVAL")).value_or(0),
                       fits.number(key("CDELT")).value_or(1),
                       fits.number(key("CRPIX")).value_or(1),
                       fits.number(key("CDELT")).has_value()};
    std::string name = fits.text(key("CTYPE")).value_or("IF");  // Some writers leave IF unnamed.
    name = name == "BAND" ? "IF" : name.substr(0, name.find('-'));
    const bool indexed = name == "COMPLEX" || name == "STOKES" || name == "FREQ" || name == "IF";
    if ((!axes.emplace(name, axis).second || !indexed) && axis.length > 1) {
      fail(ErrorKind::unsupported,
           "axis {} ({}) has {} entries, and skymodel cannot tell what they are", index,
           quote(name), axis.length);
    }
    numbers *= axis.length;
    if (numbers > 3 * limits::channels * limits::correlations) {
      fail(ErrorKind::input, "a row has more than {} channels, the limit", limits::channels);
    }
  }
  for (const char* name : {"COMPLEX", "STOKES", "FREQ"}) {
    if (!axes.contains(name)) fail(ErrorKind::input, "there is no {} axis", name);
  }
  if (const Axis& parts = axes["COMPLEX"];
      parts.stride != 1 || parts.length < 2 || parts.length > 3) {
    fail(ErrorKind::input, "COMPLEX must be the first axis, with 2 or 3 entries");
  }
  return axes;
}

void read_parameters(const FitsFile& fits, std::size_t count, Layout& layout) {
  const std::map<std::string, Parameter*> wanted = {{"UU", &layout.u},
                                                    {"VV", &layout.v},
                                                    {"WW", &layout.w},
                                                    {"BASELINE", &layout.baseline},
                                                    {"ANTENNA1", &layout.first_antenna},
                                                    {"ANTENNA2", &layout.second_antenna},
                                                    {"SUBARRAY", &layout.subarray},
                                                    {"SOURCE", &layout.source},
                                                    {"DATE", &layout.date},
                                                    {"_DATE", &layout.date},
                                                    {"INTTIM", &layout.interval}};
  for (std::size_t index = 0; index < count; ++index) {
    const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, index + 1); };
    const std::string name = fits.text(key("PTYPE")).value_or("");
    const auto words = split_words(name, "-");
    const auto found = words.empty() ? wanted.end() : wanted.find(std::string(words[0]));
    if (found == wanted.end()) continue;
    const bool coordinate = words[0] == "UU" || words[0] == "VV" || words[0] == "WW";
    if (words.size() > 1 && !coordinate) continue;
    if (words.size() > 1 && words.back() != "SIN" && words.back() != "L") {
      fail(ErrorKind::unsupported, "{} is {}; skymodel knows only uvw in the SIN projection",
           key("PTYPE"), quote(name));
    }
    const auto add_part = [&] {
      found->second->parts.push_back(
          {index, fits.number(key("PSCAL")).value_or(1), fits.number(key("PZERO")).value_or(0)});
    };
    found->second == &layout.subarray ? if_readable(add_part) : add_part();
  }
  if (!layout.u || !layout.v || !layout.w ||
      !(layout.baseline || (layout.first_antenna && layout.second_antenna))) {
    fail(ErrorKind::input, "the random parameters must include UU, VV, WW and BASELINE");
  }
}

/// In lower case, and empty if none is named. Early versions of pyuvdata wrote PHSFRAME.
std::string system_in(const FitsFile& fits) {
  for (const char* keyword : {"RADESYS", "RADECSYS", "PHSFRAME"}) {
    if (const auto name = fits.text(keyword)) return lower_case(*name);
  }
  return {};
}

/// Sidereal, at the equinox and in the system that the primary header gives.
Field field_from(const FitsFile& fits, const Axes& axes) {
  const std::string usual = system_in(fits) == "fk4" ? "1950" : "2000";
  std::string equinox = fits.text("EQUINOX").value_or(fits.text("EPOCH").value_or(usual));
  if (equinox.starts_with('J') || equinox.starts_with('B')) equinox.erase(0, 1);
  if (!axes.contains("RA") || !axes.contains("DEC")) {
    fail(ErrorKind::input, "there are no RA and DEC axes to give the phase centre");
  }
  Field field =
      sidereal_field(0, fits.text("OBJECT").value_or(""), axes.at("RA").value, axes.at("DEC").value,
                     parse_number(equinox, "the equinox"), system_in(fits));
  if_readable(
      [&] { set_pointing(field, fits.number("OBSRA").value(), fits.number("OBSDEC").value()); });
  return field;
}

SpectralSetup read_setup(FitsFile& fits, Axes& axes, std::size_t parameters, Layout& layout) {
  const Axis& frequency = axes["FREQ"];
  const Axis& windows = axes["IF"];
  const Axis& stokes = axes["STOKES"];
  const std::vector<Window> table =
      read_windows(fits, windows.length, frequency.length, frequency.increment);
  SpectralSetup setup;
  for (std::size_t window = 0; window < windows.length; ++window) {
    for (std::size_t channel = 0; channel < frequency.length; ++channel) {
      setup.frequencies.push_back(frequency.at(channel, table[window].step) + table[window].offset);
      setup.widths.push_back(std::abs(table[window].step));
      setup.windows.push_back(static_cast<int>(window) + 1);
      layout.channel_offsets.push_back(parameters + window * windows.stride +
                                       channel * frequency.stride);
    }
  }
  for (std::size_t correlation = 0; correlation < stokes.length; ++correlation) {
    setup.labels.push_back(
        correlation_of_code(std::llround(stokes.at(correlation, stokes.increment))));
  }
  // FITS gives an axis with no CDELT a step of 1, which is no channel's width.
  if (std::ranges::count(setup.widths, 1.0) > 0 && !frequency.has_increment) setup.widths.clear();
  validate(Observation{{}, setup.frequencies, setup.labels});
  layout.correlation_stride = stokes.stride;
  return setup;
}

/// Whether X points east, by POLAA. Notes what is odd about the feeds.
bool orient_by_angle(double angle, Description& description) {
  using enum Correlation;
  const bool linear = has_label(description.setups, xx, yy);
  // RR and LL do not change when all feeds turn together.
  const bool matters = linear || has_label(description.setups, rl, lr) ||
                       (std::isnan(angle) && has_label(description.setups, rr, ll));
  if (angle == 0 || !matters) return false;
  if (linear && angle == 90) return true;
  if (std::isnan(angle)) {
    description.odd_feeds = "POLAA in AIPS AN differs between antennas, or is damaged";
  } else if (angle == 90) {
    description.odd_feeds =
        "POLAA in AIPS AN has circular feeds at 90 degrees, which negates Q and U, but is also "
        "what pyuvdata makes of an x_orientation of north, which does not";
  } else {
    description.odd_feeds =
        fmt::format("POLAA in AIPS AN has the feeds turned by {:g} degrees", angle);
  }
  return false;
}

/// The same without POLAA: by XORIENT, or else by what pyuvdata knows of the telescope.
bool orient_as_pyuvdata(const std::optional<std::string>& orientation, Description& description) {
  if (!has_label(description.setups, Correlation::xx, Correlation::yy)) return false;
  if (orientation) {
    const std::optional<bool> east = x_points_east_in(*orientation);
    if (!east)
      description.odd_feeds = fmt::format("XORIENT is {}, not north or east", quote(*orientation));
    return east.value_or(false);
  }
  constexpr std::array<std::string_view, 5> pointing_east = {"ata", "mwa", "ovro-lwa", "paper",
                                                             "sza"};
  if (std::ranges::count(pointing_east, lower_case(description.telescope)) == 0) {
    description.odd_feeds =
        "pyuvdata did not record which way X points; set XORIENT in the primary header to north or "
        "east";
    return false;
  }
  description.polarisation_doubts.push_back(
      {"QV",
       warning("x-feed", "it has no XORIENT, so X is taken to point east, as pyuvdata does for {}",
               description.telescope)});
  return true;
}

}  // namespace

Header read_header(FitsFile& fits) {
  if (fits.text("GROUPS") != "T") {
    fail(ErrorKind::input,
         "this FITS file holds no random groups, so it is not UVFITS. The visibilities come first "
         "and the models after them");
  }
  const double bits = fits.number("BITPIX").value_or(0);
  if ((bits != -32 && bits != -64) || fits.number("BSCALE").value_or(1) != 1 ||
      fits.number("BZERO").value_or(0) != 0) {
    fail(ErrorKind::unsupported,
         "its visibilities are scaled or are integers (BITPIX is {}), and could not hold a "
         "residual; write it again in floating point",
         bits);
  }

  Header header;
  auto& [description, layout, antenna_index] = header;
  const std::size_t parameters = read_count(fits, "PCOUNT", 999);
  Axes axes = read_axes(fits, layout.row_numbers);
  layout.data_start = fits.data_start();
  layout.row_numbers += parameters;
  layout.number_bytes = bits == -32 ? 4 : 8;
  layout.has_weights = axes["COMPLEX"].length == 3;
  read_parameters(fits, parameters, layout);

  description.format = "uvfits";
  description.telescope = fits.text("TELESCOP").value_or("");
  description.units = fits.text("BUNIT").value_or("");
  description.sample_type = bits == -32 ? "complex64" : "complex128";
  description.uvw_name = "UU, VV and WW";
  description.names = {"DATE", "INTTIM", "the FREQ axis's CDELT", "the IF axis"};
  description.rows = read_count(fits, "GCOUNT", limits::rows);
  description.windows = axes["IF"].length;
  description.convention =
      at_place("POLCONV", [&] { return convention_named(fits.text("POLCONV").value_or("")); });
  for (const std::string& card : fits.history()) {
    description.history.append(card, std::string_view("HISTORY").size()).append("\n");
  }
  const Field only = field_from(fits, axes);
  const std::string system = system_in(fits);
  const std::optional<std::string> orientation = fits.text("XORIENT");

  SpectralSetup& setup =
      description.setups.emplace_back(read_setup(fits, axes, parameters, layout));
  const bool by_pyuvdata = contains(description.history, "pyuvdata");
  const std::optional<double> angle = read_feed_angle(fits, by_pyuvdata);
  const bool x_points_east =
      angle ? orient_by_angle(*angle, description) : orient_as_pyuvdata(orientation, description);
  for (const Correlation label : setup.labels) {
    setup.correlations.push_back(x_points_east ? with_x_and_y_swapped(label) : label);
  }
  read_antennas(fits, by_pyuvdata, description.antennas, antenna_index);
  if (!angle || x_points_east) {
    for (Antenna& antenna : description.antennas) antenna.feed_angles = {};
  }
  layout.seconds_ahead_of_utc = read_time_offset(fits);
  if (layout.source) description.fields = read_sources(fits, system);
  if (description.fields.empty()) description.fields = {only};
  return header;
}

}  // namespace skymodel::io::uvfits
