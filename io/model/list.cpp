// Source lists from WSClean, and in the format of BBS and makesourcedb.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/text.hpp"
#include "core/units.hpp"
#include "io/model/line_reader.hpp"
#include "io/model/list_angle.hpp"
#include "io/model/list_format.hpp"
#include "io/model/parse.hpp"
#include "io/model/readers.hpp"

namespace skymodel::io {
namespace {

using enum ListField;

constexpr std::string_view default_format =
    "Name, Type, Ra, Dec, I, Q, U, V, MajorAxis, MinorAxis, Orientation";

double number_in(const ListRow& row, ListField field, double if_empty = 0) {
  return row[field].empty() ? if_empty : parse_number(row[field], to_string(field));
}

bool truth_in(const ListRow& row, ListField field, bool if_empty) {
  if (row[field].empty()) return if_empty;
  const std::string word = lower_case(row[field]);
  if (word == "true" || word == "t" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "f" || word == "no" || word == "0") return false;
  fail(ErrorKind::input, "{} is {}; it must be true or false", to_string(field), quote(row[field]));
}

/// From its own field, or else from `parts`: hours, degrees, minutes and seconds.
double angle_in(const ListRow& row, ListField whole, const std::array<ListField, 4>& parts,
                double limit) {
  const std::string_view text = row[whole];
  if (text.empty()) {
    const ListField first = row[parts[0]].empty() ? parts[1] : parts[0];
    if (row[first].empty()) fail(ErrorKind::input, "{} is missing", to_string(whole));
    const double leading = number_in(row, first);
    const double size =
        std::abs(leading) + number_in(row, parts[2]) / 60 + number_in(row, parts[3]) / 3600;
    return std::copysign(size, leading) * (first == parts[0] ? hour : degree);
  }
  if (whole == dec && contains(text, ":")) {
    fail(ErrorKind::input, "Dec is {}, and colons would mean hours; write it as +33.09.35.1",
         quote(text));
  }
  const auto angle = to_list_angle(text);
  if (!angle || std::abs(*angle) >= limit) {
    fail(ErrorKind::input,
         "{} is {}, which is not an angle on the sky. A bare number is radians; other spellings "
         "are 33.16deg, +33.09.35.1 in degrees and 01:37:41.3 in hours",
         to_string(whole), quote(text));
  }
  return *angle;
}

Direction direction_in(const ListRow& row) {
  const std::string frame = lower_case(row[ref_type]);
  if (!frame.empty() && frame != "j2000" && frame != "b1950") {
    fail(ErrorKind::unsupported, "RefType is {}; skymodel knows only J2000 and B1950",
         quote(row[ref_type]));
  }
  return {angle_in(row, ra, {rah, rad, ram, ras}, 6.3),
          angle_in(row, dec, {dech, decd, decm, decs}, 1.6),
          frame == "b1950" ? Frame::b1950 : Frame::j2000};
}

Stokes flux_in(const ListRow& row) {
  if (number_in(row, rotation_measure) != 0) {
    fail(ErrorKind::unsupported, "skymodel cannot predict a RotationMeasure");
  }
  Stokes flux = {number_in(row, i, 1), number_in(row, q), number_in(row, u), number_in(row, v)};
  if (const double fraction = number_in(row, polarized_fraction); fraction != 0) {
    if (flux.q != 0 || flux.u != 0) {
      fail(ErrorKind::input, "give Q and U, or PolarizedFraction and PolarizationAngle, not both");
    }
    const double angle = 2 * number_in(row, polarization_angle);
    flux.q = fraction * flux.i * std::cos(angle);
    flux.u = fraction * flux.i * std::sin(angle);
  }
  return flux;
}

Spectrum spectrum_in(const ListRow& row) {
  std::string_view list = row[spectral_index];
  if (list.starts_with('[') && list.ends_with(']')) list = trim(list.substr(1, list.size() - 2));
  if (list.empty()) return {};

  const bool logarithmic = truth_in(row, logarithmic_si, true);
  Spectrum spectrum = {logarithmic ? SpectralLaw::logarithmic : SpectralLaw::polynomial,
                       number_in(row, reference_frequency)};
  spectrum.terms.reserve(std::ranges::count(list, ',') + 1);
  // The list's logarithms are to base 10.
  for (double scale = 1;; scale /= logarithmic ? std::numbers::ln10 : 1) {
    const std::size_t comma = list.find(',');
    spectrum.terms.push_back(scale * parse_number(trim(list.substr(0, comma)), "a spectral term"));
    if (comma == std::string_view::npos) break;
    list.remove_prefix(comma + 1);
  }
  if (std::ranges::count(spectrum.terms, 0) == std::ssize(spectrum.terms)) return {};
  return spectrum;
}

Shape shape_in(const ListRow& row) {
  const std::string kind = lower_case(row[type]);
  if (kind.empty() || kind == "point") return {};
  if (kind != "gaussian") {
    fail(ErrorKind::unsupported, "Type is {}; skymodel predicts POINT and GAUSSIAN from a list",
         quote(row[type]));
  }
  if (truth_in(row, orientation_is_absolute, false)) {
    fail(ErrorKind::unsupported, "skymodel cannot predict a Gaussian with OrientationIsAbsolute");
  }
  return {ShapeKind::gaussian, number_in(row, major_axis, 1) * arcsecond,
          number_in(row, minor_axis, 1) * arcsecond, number_in(row, orientation, 1) * degree};
}

class ListReader {
 public:
  explicit ListReader(ModelFile& model) : model_(model) {}

  void read(std::string_view line) {
    if (const auto names = format_in(line)) return set_format(*names);
    line = trim(line);
    if (line.empty() || line.starts_with('#')) return;
    if (!format_) {
      assumed_format_ = true;
      model_.warnings.push_back(
          fmt::format("it has no format line, so its columns are taken as {}", default_format));
      set_format(default_format);
    }
    if (!assumed_format_) return read_row(line);
    at_place("with no format line above it", [&] { read_row(line); });
  }

  void finish() {
    if (assumed_fluxes_ == 0) return;
    model_.warnings.push_back(fmt::format(
        "{} of its components have no I, which the format takes as 1 Jy", assumed_fluxes_));
  }

 private:
  void read_row(std::string_view line) {
    const ListRow row = format_->split(line);
    if (format_->has(name) && row[name].empty()) {
      if (row[type].empty()) return;  // It declares a patch.
      fail(ErrorKind::input, "the row has a Type and no Name; only a patch's row may lack a name");
    }
    add_component(model_, {{.origin = direction_in(row)},
                           flux_in(row),
                           spectrum_in(row),
                           shape_in(row),
                           std::string(row[name]),
                           std::string(row[patch])});
    assumed_fluxes_ += row[i].empty() ? 1 : 0;
  }

  void set_format(std::string_view names) {
    if (format_) {
      if (names == names_) return;
      fail(ErrorKind::input,
           "this format line differs from the one in force, as when lists are joined; keep them "
           "apart, since several models add up");
    }
    format_.emplace(names);
    names_ = names;
    for (const std::string& unknown : format_->unknown_names()) {
      model_.warnings.push_back(
          fmt::format("its column {} is unknown, and is ignored", quote(unknown)));
    }
  }

  ModelFile& model_;
  std::optional<ListFormat> format_;
  std::string names_;
  bool assumed_format_ = false;
  std::size_t assumed_fluxes_ = 0;
};

}  // namespace

bool has_format_line(Head head) {
  return std::ranges::any_of(head,
                             [](const std::string& line) { return format_in(line).has_value(); });
}

ModelFile read_list(const ModelRequest& request) {
  ModelFile model;
  reserve_rows(model, request.path, '#');
  ListReader reader(model);
  LineReader lines(request.path);
  while (const auto line = lines.next()) {
    at_numbered("line", line->number, [&] { reader.read(line->text); });
  }
  reader.finish();
  if (contains(request.path.filename().string(), "-pb.")) {
    model.warnings.emplace_back(
        "its name says that it is corrected for the primary beam, but fluxes are taken as "
        "apparent; use the list without -pb");
  }
  return model;
}

}  // namespace skymodel::io
