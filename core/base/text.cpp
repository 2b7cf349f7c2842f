#include "core/base/text.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/base/units.hpp"

namespace skymodel {
namespace {

/// Without its sign. Of the seconds' `decimals`, the last four are left out where they are zero.
std::string lettered(double angle, char unit, int decimals) {
  const auto [whole, minutes, seconds] =
      sexagesimal_parts(angle, unit == 'h' ? hour : degree, decimals, 4);
  return fmt::format("{:02}{}{:02}m{}s", whole % (unit == 'h' ? 24 : 360), unit, minutes, seconds);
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

SexagesimalParts sexagesimal_parts(double angle, double unit, int decimals, int spare) {
  // Round first, so that 59.99999996 seconds carry into the minute.
  const long long second = std::llround(std::pow(10.0, decimals));
  const long long ticks = std::llround(std::abs(angle) * 3600.0L / unit * second);
  const long long seconds = ticks / second;
  std::string text = fmt::format("{:02}.{:0{}}", seconds % 60, ticks % second, decimals);
  for (; spare > 0 && text.back() == '0'; --spare) text.pop_back();
  return {seconds / 3600, seconds / 60 % 60, text};
}

std::string to_string(const Direction& direction) {
  return fmt::format("{} {}{} {}", lettered(within_one_turn(direction.ra), 'h', 7),
                     direction.dec < 0 ? '-' : '+', lettered(direction.dec, 'd', 6),
                     to_string(direction.frame));
}

std::string_view to_string(Frame frame) {
  return frame == Frame::j2000 ? "J2000" : "B1950";
}

}  // namespace skymodel
