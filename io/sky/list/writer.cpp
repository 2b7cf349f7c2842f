// A source list in WSClean's own columns, and those of BBS and DP3 for what it lacks.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <unordered_set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/polarisation.hpp"
#include "io/sky/list/angle.hpp"
#include "io/sky/writers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// Three parts, with `decimals` in the last, less the zeros at its end.
std::string sexagesimal_text(double angle, double unit, char mark, int decimals) {
  const long long second = std::llround(std::pow(10.0, decimals));
  const long long ticks = std::llround(std::abs(angle) * 3600.0L / unit * second);
  const long long seconds = ticks / second;
  const char* const plus = unit == degree ? "+" : "";
  std::string text =
      fmt::format("{}{:02}{}{:02}{}{:02}.{:0{}}", angle < 0 ? "-" : plus, seconds / 3600, mark,
                  seconds / 60 % 60, mark, seconds % 60, ticks % second, decimals);
  text.resize(std::max(text.find_last_not_of('0'), text.rfind('.') + 1) + 1);
  return text;
}

/// WSClean reads no other notation. Twelve decimals are finer than a double.
std::string list_angle_text(double angle, double unit, char mark) {
  const std::string typed = sexagesimal_text(angle, unit, mark, 8);
  return to_list_angle(typed) == angle ? typed : sexagesimal_text(angle, unit, mark, 12);
}

std::string list_name(const std::string& name) {
  if (name.find_first_of(",'\"[]#=") == std::string::npos) return name;
  const char mark = contains(name, "\"") ? '\'' : '"';
  return mark + name + mark;
}

std::string list_spectrum(const Spectrum& spectrum, double any_frequency) {
  const auto terms = significant_terms(spectrum);
  // Some readers want a frequency even where it has no effect.
  if (terms.empty()) return "[],false," + number_text(any_frequency);
  const bool logarithmic = spectrum.law == SpectralLaw::logarithmic;
  std::vector<std::string> cells;
  double unit = 1;
  for (const double term : terms) {
    cells.push_back(number_text(term, unit));
    if (logarithmic) unit /= std::numbers::ln10;  // The list's logarithms are to base 10.
  }
  return fmt::format("[{}],{},{}", fmt::join(cells, ","), logarithmic,
                     number_text(spectrum.reference_frequency));
}

std::string list_shape(const Shape& shape) {
  if (shape.kind == ShapeKind::point) return ",,";
  // WSClean 3.1 loses the last character of a row, so that is a zero after the point.
  std::string angle = number_text(shape.position_angle, degree);
  if (contains(angle, "e")) angle = fmt::format("{:.20f}", shape.position_angle / degree);
  return fmt::format("{},{},{}{}", number_text(shape.major, arcsecond),
                     number_text(shape.minor, arcsecond), angle, contains(angle, ".") ? "0" : ".0");
}

/// A row may give Q and U, or a fraction and an angle, but not both.
std::string list_stokes(const Component& component) {
  const auto& [i, q, u, v] = component.flux;
  if (is_faraday_rotated(component)) return ",," + number_text(v);
  return fmt::format("{},{},{}", number_text(q), number_text(u), number_text(v));
}

std::string list_rotation(const Component& component) {
  if (!is_faraday_rotated(component)) return ",,";
  const auto linear = std::complex(component.flux.q, component.flux.u) / component.flux.i;
  return fmt::format("{},{},{}", number_text(component.spectrum.rotation_measure),
                     number_text(std::abs(linear)), number_text(std::arg(linear) / 2));
}

class ListLayout {
 public:
  explicit ListLayout(const SkyModel& model) {
    for (const Component& component : model.components) {
      patches_ |= !component.patch.empty();
      polarised_ |= is_polarised(component.flux);
      absolute_ |= component.shape.absolute;
      rotated_ |= is_faraday_rotated(component);
      b1950_ |= component.position.origin.value().frame == Frame::b1950;
      if (!component.spectrum.terms.empty()) frequency_ = component.spectrum.reference_frequency;
    }
  }

  std::string format_line() const {
    return fmt::format(
        "Format = Name, Type{}, Ra, Dec, I{}, SpectralIndex, LogarithmicSI, "
        "ReferenceFrequency='{}', MajorAxis, MinorAxis, Orientation{}{}{}",
        patches_ ? ", Patch" : "", polarised_ ? ", Q, U, V" : "", number_text(frequency_),
        absolute_ ? ", OrientationIsAbsolute" : "",
        rotated_ ? ", RotationMeasure, PolarizedFraction, PolarizationAngle" : "",
        b1950_ ? ", RefType" : "");
  }

  std::string row(const Component& component, const std::string& name) const {
    const Direction direction = component.position.origin.value();
    std::string text = list_name(name);
    const auto add = [&](std::string_view cells) { text.append(",").append(cells); };
    add(component.shape.kind == ShapeKind::point ? "POINT" : "GAUSSIAN");
    if (patches_) add(list_name(component.patch));
    add(list_angle_text(direction.ra, hour, ':'));
    add(list_angle_text(direction.dec, degree, '.'));
    add(number_text(component.flux.i));
    if (polarised_) add(list_stokes(component));
    add(list_spectrum(component.spectrum, frequency_));
    add(list_shape(component.shape));
    if (absolute_) add(component.shape.absolute ? "true" : "false");
    if (rotated_) add(list_rotation(component));
    if (b1950_) add(to_string(direction.frame));
    return text;
  }

 private:
  bool patches_ = false;
  bool polarised_ = false;
  bool absolute_ = false;
  bool rotated_ = false;
  bool b1950_ = false;
  double frequency_ = 1e9;
};

bool is_unreadable_by_wsclean(const Component& component) {
  return std::ranges::any_of(std::array{&component.name, &component.patch}, [](const auto* name) {
    return contains(*name, ",") || std::ranges::count(*name, '[') > std::ranges::count(*name, ']');
  });
}

}  // namespace

void require_writable_in_list(const Component& component) {
  require_writable_as_text(component);
  for (const std::string* name : {&component.name, &component.patch}) {
    if (!contains(*name, "'") || !contains(*name, "\"")) continue;
    fail(ErrorKind::unsupported, "a list cannot hold a name with both kinds of quote; rename it");
  }
  if (is_faraday_rotated(component) && component.flux.i == 0) {
    fail(ErrorKind::unsupported,
         "a list cannot hold a rotation measure where I is 0, since it needs a polarised fraction; "
         "use the model as it is");
  }
  const Stokes& flux = component.flux;
  if (is_faraday_rotated(component) &&
      std::hypot(flux.q, flux.u) > (1 + 1e-12) * std::abs(flux.i)) {
    fail(ErrorKind::unsupported,
         "a list cannot hold a rotation measure where Q and U exceed I, since a polarised fraction "
         "is at most 1; use the model as it is");
  }
}

std::vector<std::string> write_list(const SkyModel& model, const PutLine& put) {
  const ListLayout layout(model);
  put(layout.format_line());
  std::size_t number = 0;
  std::unordered_set<std::string_view> declared = {""};
  for (const Component& component : model.components) {
    if (declared.insert(component.patch).second) put(",," + list_name(component.patch));
    ++number;
    // A row without a name would declare a patch.
    put(layout.row(component,
                   component.name.empty() ? fmt::format("component_{}", number) : component.name));
  }
  if (std::ranges::none_of(model.components, is_unreadable_by_wsclean)) return {};
  return {"a name holds a comma or an open bracket, so WSClean cannot read the list"};
}

}  // namespace skymodel::io
