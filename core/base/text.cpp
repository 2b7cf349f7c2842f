#include "core/base/text.hpp"

#include <cmath>

#include <fmt/format.h>

#include "core/base/units.hpp"

namespace skymodel {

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
  // Round first, so that 59.9996 seconds carry into the minute.
  constexpr long long day = 86'400'000;
  const long long ra = (std::llround(direction.ra / hour * 3'600'000) % day + day) % day;
  const long long dec = std::llround(std::abs(direction.dec) / arcsecond * 100);
  return fmt::format("{:02}h{:02}m{:02}.{:03}s {}{:02}d{:02}m{:02}.{:02}s {}", ra / 3'600'000,
                     ra / 60'000 % 60, ra / 1000 % 60, ra % 1000, direction.dec < 0 ? '-' : '+',
                     dec / 360'000, dec / 6000 % 60, dec / 100 % 60, dec % 100,
                     to_string(direction.frame));
}

std::string_view to_string(Frame frame) {
  return frame == Frame::j2000 ? "J2000" : "B1950";
}

}  // namespace skymodel
