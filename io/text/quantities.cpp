#include "io/text/quantities.hpp"

#include <cmath>

#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

std::optional<double> to_scaled(std::string_view text, std::initializer_list<Suffix> suffixes) {
  text = trim(text);
  for (const Suffix& suffix : suffixes) {
    if (!text.ends_with(suffix.text)) continue;
    const auto number = to_number(trim(text.substr(0, text.size() - suffix.text.size())));
    if (number) return *number * suffix.scale;
  }
  return {};
}

std::optional<double> to_angular_size(std::string_view text) {
  return to_scaled(text, {{"", degree},
                          {"d", degree},
                          {"deg", degree},
                          {"°", degree},
                          {"'", arcminute},
                          {"′", arcminute},
                          {"’", arcminute},
                          {"arcmin", arcminute},
                          {"\"", arcsecond},
                          {"″", arcsecond},
                          {"”", arcsecond},
                          {"arcsec", arcsecond},
                          {"amin", arcminute},
                          {"asec", arcsecond},
                          {"mas", milliarcsecond},
                          {"uas", milliarcsecond / 1000},
                          {"r", 1},
                          {"rad", 1}});
}

std::optional<double> to_coordinate(std::string_view text, double leading_unit) {
  if (const auto plain = to_angular_size(text)) return plain;
  const auto angle = to_sexagesimal(trim(text));
  if (!angle) return {};
  using enum Sexagesimal::Notation;
  if (angle->notation == plain) return angle->value * leading_unit;
  return angle->value * (angle->notation == hours ? hour : degree);
}

std::optional<Direction> to_direction(std::string_view ra, std::string_view dec) {
  const auto east = to_coordinate(ra, hour);
  const auto north = to_coordinate(dec, degree);
  if (!east || !north || std::abs(*east) > 2 * pi || std::abs(*north) > pi / 2) return {};
  return Direction{*east, *north};
}

std::optional<Frame> to_frame(std::string_view text) {
  const std::string name = lower_case(trim(text));
  if (name == "j2000") return Frame::j2000;
  return name == "b1950" ? std::optional(Frame::b1950) : std::nullopt;
}

}  // namespace skymodel::io
