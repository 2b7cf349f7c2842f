// Difmap's .mod: flux, radius, theta, major, ratio, phi, type, freq0 and spectral index.

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr auto difmap_fields = std::to_array<std::string_view>(
    {"the flux", "the radius", "theta", "the major axis", "the axial ratio", "phi", "the type",
     "the reference frequency", "the spectral index"});

/// By type number. Difmap's major axis is a full width for all of these.
constexpr std::array difmap_shapes = {ShapeKind::point, ShapeKind::gaussian, ShapeKind::disk,
                                      ShapeKind::sphere, ShapeKind::ring};

ShapeKind difmap_shape(double type, double major) {
  if (!(type == std::floor(type) && type >= 0 && type <= 6)) {
    fail(ErrorKind::input, "the type is {}; it must be a whole number from 0 to 6", type);
  }
  if (major == 0) return ShapeKind::point;
  if (type >= difmap_shapes.size()) {
    fail(ErrorKind::unsupported, "type {} is {}, which skymodel cannot predict; use types 0 to 4",
         type, type == 5 ? "a rectangle" : "a Sunyaev-Zel'dovich profile");
  }
  return difmap_shapes[static_cast<std::size_t>(type)];
}

/// The fields of one component, which backslashes may spread over several lines.
class Record {
 public:
  void append(std::string_view text) {
    for (std::string_view word : split_words(text)) {
      if (word == "select") {
        fail(ErrorKind::unsupported,
             "\"select\" marks a Difmap multi-model file, which has a model for each polarisation "
             "or channel range; write the one you want with Difmap's wmodel");
      }
      if (count_ == fields_.size()) {
        fail(ErrorKind::input, "{} is a tenth field, but Difmap has nine; remove it", quote(word));
      }
      // A "v" marks a parameter that was free in the fit.
      const bool free = word.ends_with('v') || word.ends_with('V');
      if (free && to_value(word.substr(0, word.size() - 1))) word.remove_suffix(1);
      fields_[count_] = parse_value(word, difmap_fields[count_]);
      ++count_;
    }
  }

  std::size_t size() const { return count_; }

  /// Empty if there is no flux, as Difmap skips such lines.
  std::optional<Component> component() const {
    const auto [flux, radius, theta, major, ratio, phi, type, frequency, index] = fields_;
    if (flux == 0) return {};
    Component result{.position = {radius * milliarcsecond * std::sin(theta * degree),
                                  radius * milliarcsecond * std::cos(theta * degree)},
                     .flux = {.i = flux}};
    if (index != 0) result.spectrum = {SpectralLaw::logarithmic, frequency, {index}};
    if (const ShapeKind kind = difmap_shape(type, major); kind != ShapeKind::point) {
      result.shape = {kind, major * milliarcsecond, ratio * major * milliarcsecond, phi * degree};
    }
    return result;
  }

 private:
  /// The defaults of a short line: a circular Gaussian, which is a point if it has no size.
  std::array<double, difmap_fields.size()> fields_ = {0, 0, 0, 0, 1, 0, 1, 0, 0};
  std::size_t count_ = 0;
};

/// From "! Center RA: 04 18 21.27724,  Dec: +38 01 35.80018 (2000.0)".
std::optional<Direction> stated_centre(std::string_view line) {
  const auto parts = split_words(line, ":,()");
  if (parts.size() != 5 || parts[0] != "! Center RA") return {};
  const auto ra = to_sexagesimal(trim(parts[1]));
  const auto dec = to_sexagesimal(trim(parts[3]));
  const double equinox = to_number(parts[4]).value_or(0);
  if (!ra || !dec || ra->value > 24 || std::abs(dec->value) > 90) return {};
  if (equinox != 2000 && equinox != 1950) return {};
  return Direction{ra->value * hour, dec->value * degree,
                   equinox == 2000 ? Frame::j2000 : Frame::b1950};
}

bool has_difmap_comment(std::string_view line) {
  const std::size_t mark = line.find_first_of("!#");
  if (mark == std::string_view::npos || line[mark] != '!') return false;
  // Only numbers come before it, so an excited title doesn't count.
  return line.find_first_not_of(" \t0123456789.+-eEvV") == mark;
}

}  // namespace

bool has_difmap_comments(const FileHead& head) {
  return std::ranges::any_of(head.lines, has_difmap_comment);
}

ModelFile read_difmap(const ModelRequest& request) {
  ModelFile model;
  reserve_rows(model, request.path, '!');

  Record record;
  RowLengths lengths;
  UnitRemarks remarks([](const Unit& unit) {
    return unit.scale != milliarcsecond && unit.scale != degree &&
           (unit.scale != 1 || unit.dimension == Dimension::angle);
  });
  std::size_t continued_line = 0;
  read_lines(request.path, [&](const Line& line) {
    const std::string_view text = trim(line.text);
    const std::size_t comment = text.find('!');
    if (comment == 0 && !model.stated_centre) model.stated_centre = stated_centre(text);
    if (comment != std::string_view::npos) remarks.read(line.number, text.substr(comment));

    // A comment is never continued, though the one in Difmap's own header ends in a backslash.
    const bool continues = comment == std::string_view::npos && text.ends_with('\\');
    continued_line = continues ? line.number : 0;
    record.append(text.substr(0, continues ? text.size() - 1 : comment));
    if (continues) return;
    // Three fields are a whole point.
    if (record.size() > 3) lengths.note(record.size(), line.has_ending);
    if (auto component = record.component()) {
      add_component(model, std::move(*component), request.options);
    }
    record = {};
  });
  if (continued_line != 0) {
    fail(ErrorKind::input,
         "line {} ends in a backslash, but no line follows; the file may be truncated",
         continued_line);
  }
  remarks.warn("a Difmap model is always in Jy, mas, degrees and Hz", model.warnings);
  if (request.path.extension() == ".cc" && !model.stated_centre) {
    model.warnings.push_back(warning(
        "assumed-format",
        "despite its name it was read as a Difmap model, with offsets as radius and angle; if it "
        "is a text table, start its comments with # and not with !."));
  }
  return model;
}

}  // namespace skymodel::io
