#include "io/visibilities/uvfits/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/fits/wcs.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io::uvfits {
namespace {

using Axes = std::map<std::string, Axis>;

std::size_t read_count(const FitsFile& fits, const std::string& keyword, std::size_t limit) {
  const double value = fits.number(keyword).value_or(0);
  if (value < 1 || value > static_cast<double>(limit)) {
    fail(ErrorKind::input, "{} is {}; it must be from 1 to {}", keyword, value, limit);
  }
  return static_cast<std::size_t>(value);
}

/// What turns an axis into Hz or degrees.
double scale_of(const FitsFile& fits, int axis, const std::string& name) {
  if (name == "FREQ") return hertz_per_unit(fits, axis);
  return name == "RA" || name == "DEC" ? degrees_per_unit(fits, axis) : 1;
}

/// Sets `numbers` to the size of a row's data.
Axes read_axes(const FitsFile& fits, std::size_t& numbers) {
  const Wcs wcs(fits);
  Axes axes;
  numbers = 1;
  for (int index = 2; index <= static_cast<int>(read_count(fits, "NAXIS", 16)); ++index) {
    const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, index); };
    const std::string type = fits.text(key("CTYPE")).value_or("IF");  // Some leave IF unnamed.
    const std::string name = type == "BAND" ? "IF" : type.substr(0, type.find('-'));
    const double scale = scale_of(fits, index, name);
    const std::optional<double> step = wcs.own_step(index);
    const Axis axis = {read_count(fits, key("NAXIS"), limits::channels),
                       numbers,
                       fits.number(key("CRVAL")).value_or(0) * scale,
                       step.value_or(1) * scale,
                       fits.number(key("CRPIX")).value_or(1),
                       step.has_value(),
                       name == "DEC" ? fits.number(key("CROTA")).value_or(0) : 0};
    if (name == "FREQ" && axis.length > 1 &&
        is_one_of(type, {"FREQ-LOG", "FREQ-TAB", "FREQ-W2F", "FREQ-V2F", "FREQ-A2F"})) {
      fail(ErrorKind::unsupported, "axis {} is {}, and skymodel knows only a linear FREQ axis",
           index, quote(type));
    }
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
                                                    {"FREQSEL", &layout.frequency_id},
                                                    {"DATE", &layout.date},
                                                    {"_DATE", &layout.date},
                                                    {"INTTIM", &layout.interval}};
  for (std::size_t index = 0; index < count; ++index) {
    const auto key = [&](std::string_view stem) { return fmt::format("{}{}", stem, index + 1); };
    const std::string name = fits.text(key("PTYPE")).value_or("");
    if (name == "SCALE" && !layout.has_weights) {
      fail(ErrorKind::unsupported,
           "the random parameter SCALE marks compressed data; write them again uncompressed");
    }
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

void lay_out_samples(Axes& axes, std::size_t parameters, Layout& layout) {
  for (std::size_t window = 0; window < axes["IF"].length; ++window) {
    for (std::size_t channel = 0; channel < axes["FREQ"].length; ++channel) {
      layout.channel_offsets.push_back(parameters + window * axes["IF"].stride +
                                       channel * axes["FREQ"].stride);
    }
  }
  layout.correlation_stride = axes["STOKES"].stride;
}

std::vector<Correlation> labels_on(const Axis& stokes) {
  std::vector<Correlation> labels;
  labels.reserve(stokes.length);
  for (std::size_t index = 0; index < stokes.length; ++index) {
    labels.push_back(correlation_of_code(std::llround(stokes.at(index, stokes.increment))));
  }
  return labels;
}

bool is_same_frequency(double stated, double axis) {
  return std::abs(stated - axis) <= 1e-6 * stated;
}

void check_doppler_offsets(FitsFile& fits, Header& header) {
  std::map<int, double> offsets =
      largest_doppler_offsets(fits, static_cast<bool>(header.layout.source));
  for (Field& field : header.description.fields) {
    const double offset = std::max(offsets[0], offsets[field.id]);
    if (offset == 0 || tolerate_frequency_offset(offset, header.frequencies.reference(), "AIPS FO",
                                                 header.description.warnings)) {
      continue;
    }
    field.fault = fmt::format(
        "AIPS FO shifts the frequencies with time, by up to {:g} Hz, which skymodel cannot follow; "
        "put the data on fixed frequencies first",
        offset);
  }
}

/// Programs disagree on which of the two counts, and AIPS has let them drift apart.
void check_reference_frequency(const Axis& axis, Header& header) {
  const double stated = header.subarray(1).frequency;
  if (stated == 0 || is_same_frequency(stated, axis.value)) return;
  header.description.warnings.push_back(warning(
      "two-frequencies",
      "the FREQ axis is at {:.9g} MHz, which is used, but FREQ in AIPS AN is {:.9g} MHz; if "
      "that is the true one, correct the axis's CRVAL",
      axis.value / 1e6, stated / 1e6));
}

}  // namespace

const Subarray& Header::subarray(double number) const {
  static constexpr Subarray none;
  if (subarrays.empty()) return none;
  const auto found = std::ranges::lower_bound(subarrays, number, {}, &Subarray::number);
  return found != subarrays.end() && found->number == number ? *found : subarrays.front();
}

double Header::offset_of(const Subarray& subarray) const {
  if (subarray.frequency == 0) return 0;
  const double first = subarrays.front().frequency;
  const double axis = frequencies.reference();
  if (first == 0) return subarray.frequency - axis;
  // If this one agrees with the axis and the first does not, the first is out of date.
  if (is_same_frequency(subarray.frequency, axis) && !is_same_frequency(first, axis)) return 0;
  return subarray.frequency - first;
}

Header read_header(FitsFile& fits, std::optional<XFeed> x_feed) {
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
  Description& description = header.description;
  Layout& layout = header.layout;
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
  description.setups = {{.labels = labels_on(axes["STOKES"])}};
  lay_out_samples(axes, parameters, layout);
  layout.rotation = axes["DEC"].rotation * degree;

  const bool by_pyuvdata = contains(description.history, "pyuvdata");
  header.subarrays = read_subarrays(fits, by_pyuvdata, description.antennas, header.antenna_index);
  const auto lacks_utc = [](const Subarray& it) { return std::isnan(it.seconds_ahead_of_utc); };
  if (std::ranges::any_of(header.subarrays, lacks_utc)) {
    description.names.time = "DATUTC in AIPS AN, for its TIMSYS";
  }
  read_feeds(fits, by_pyuvdata, x_feed, header);
  check_reference_frequency(axes["FREQ"], header);
  if (const auto doubt = unapplied_tables(fits)) description.warnings.push_back(*doubt);
  if (layout.source) description.fields = read_sources(fits, system);
  header.frequencies = {fits, axes["FREQ"], axes["IF"].length,
                        layout.source ? std::nullopt : std::optional(only.name)};
  if (description.fields.empty()) description.fields = {only};
  check_doppler_offsets(fits, header);
  return header;
}

}  // namespace skymodel::io::uvfits
