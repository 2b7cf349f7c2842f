#include <algorithm>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/list/format.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

std::optional<double> to_unsigned(std::string_view text) {
  return has_sign(text) ? std::nullopt : to_number(text);
}

/// Up to three parts, each ended by its mark or by the end of the text. One that a dot ends
/// may be empty, as in 33..30.
std::optional<double> sum_of_parts(std::string_view text, std::string_view marks, double unit) {
  double sum = 0;
  for (std::size_t part = 0; part < marks.size() && !text.empty(); ++part, unit /= 60) {
    const std::size_t end = std::min(text.find(marks[part]), text.size());
    const bool skipped = end == 0 && marks[part] == '.';
    const auto value = skipped ? 0 : to_unsigned(text.substr(0, end));
    if (!value || (part > 0 && *value > 60)) return {};  // Rounding makes seconds of 60.0.
    sum += *value * unit;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return text.empty() ? std::optional(sum) : std::nullopt;
}

/// "06:43:22.474" and "53.35.34.863", as nearly every row has them, in one pass.
std::optional<double> usual_magnitude(std::string_view text) {
  if (text.size() < 8 || text[2] != text[5] || (text[2] != ':' && text[2] != '.')) return {};
  for (const int index : {0, 1, 3, 4, 6}) {
    if (!is_digit(text[index])) return {};
  }
  const auto part = [&](int index) { return 10 * (text[index] - '0') + (text[index + 1] - '0'); };
  const auto seconds = to_value(text.substr(6));
  if (!seconds || *seconds > 60 || part(3) > 60) return {};
  const double unit = text[2] == ':' ? hour : degree;
  return part(0) * unit + part(3) * (unit / 60) + *seconds * (unit / 60 / 60);
}

std::optional<double> magnitude_of(std::string_view text) {
  if (contains(text, ":")) return sum_of_parts(text, "::s", hour);
  const std::initializer_list<Suffix> units = {{"rad", 1},
                                               {"deg", degree},
                                               {"arcmin", arcminute},
                                               {"arcsec", arcsecond},
                                               {"mas", milliarcsecond}};
  if (const auto angle = to_scaled(text, units)) return angle;
  if (contains(text, "h")) return sum_of_parts(text, "hms", hour);
  if (contains(text, "d")) return sum_of_parts(text, "dms", degree);
  if (text == "..") return {};
  if (std::ranges::count(text, '.') >= 2) return sum_of_parts(text, "..s", degree);
  return to_unsigned(text);
}

}  // namespace

std::optional<double> to_list_angle(std::string_view text) {
  const bool negative = take_sign(text) < 0;
  if (has_sign(trim(text))) return {};
  auto magnitude = usual_magnitude(text);
  if (!magnitude) magnitude = magnitude_of(text);
  if (!magnitude) magnitude = magnitude_of(lower_case(text));
  return magnitude && negative ? -*magnitude : magnitude;
}

}  // namespace skymodel::io
