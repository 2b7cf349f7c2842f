#include "core/base/text.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/base/units.hpp"

namespace skymodel {
namespace {

/// With up to `decimals` in the seconds. The last four are left out where they are zero.
std::string sexagesimal(double size, char unit, int decimals) {
  // Round first, so that 59.99999996 seconds carry into the minute.
  const long long second = std::llround(std::pow(10.0, decimals));
  const long long ticks = std::llround(size * 3600 * static_cast<double>(second));
  const long long seconds = ticks / second % (3600LL * (unit == 'h' ? 24 : 360));
  std::string text = fmt::format("{:02}{}{:02}m{:02}.{:0{}}", seconds / 3600, unit,
                                 seconds / 60 % 60, seconds % 60, ticks % second, decimals);
  for (int spare = 4; spare > 0 && text.back() == '0'; --spare) text.pop_back();
  return text + 's';
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 200;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::string to_string(const Direction& direction) {
  const double ra = direction.ra - 2 * pi * std::floor(direction.ra / (2 * pi));
  return fmt::format("{} {}{} {}", sexagesimal(ra / hour, 'h', 7), direction.dec < 0 ? '-' : '+',
                     sexagesimal(std::abs(direction.dec) / degree, 'd', 6),
                     to_string(direction.frame));
}

std::string_view to_string(Frame frame) {
  return frame == Frame::j2000 ? "J2000" : "B1950";
}

}  // namespace skymodel
