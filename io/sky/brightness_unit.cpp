#include "io/sky/brightness_unit.hpp"

#include <array>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {

double BrightnessUnit::janskys(double frequency, double solid_angle) const {
  constexpr double boltzmann = 1.380649e-23;
  constexpr double planck = 6.62607015e-34;
  constexpr double background_kelvin = 2.7255;
  if (!needs_frequency()) return kind == Kind::flux ? scale : scale * solid_angle;
  const double flux =
      scale * solid_angle * 2e26 * boltzmann * std::pow(frequency / speed_of_light, 2);
  const double half = planck * frequency / (2 * boltzmann * background_kelvin);
  return kind == Kind::cmb ? flux * std::pow(half / std::sinh(half), 2) : flux;
}

std::optional<BrightnessUnit> to_brightness_unit(std::string_view text) {
  constexpr auto prefixes = std::to_array<Suffix>(
      {{"", 1}, {"M", 1e6}, {"k", 1e3}, {"m", 1e-3}, {"u", 1e-6}, {"µ", 1e-6}, {"\u03BC", 1e-6}});
  text = trim(text);
  for (const auto& [prefix, scale] : prefixes) {
    if (!text.starts_with(prefix)) continue;
    std::string name = lower_case(text.substr(prefix.size()));
    std::erase_if(name, [](char c) { return contains(" _.*^()", {&c, 1}); });
    using enum BrightnessUnit::Kind;
    if (is_one_of(name, {"jy", "jy/pix", "jy/pixel"})) return BrightnessUnit{flux, scale};
    if (is_one_of(name, {"jy/sr", "jysr-1", "jy/steradian"}))
      return BrightnessUnit{per_steradian, scale};
    // Old headers are all in capitals, so MK is no sure sign of a million.
    if (scale > 1) continue;
    if (is_one_of(name, {"k", "kelvin", "krj"})) return BrightnessUnit{rayleigh_jeans, scale};
    if (name == "kcmb") return BrightnessUnit{cmb, scale};
  }
  return {};
}

BrightnessUnit parse_brightness_unit(std::string_view text, std::string_view option) {
  for (const std::string_view it : {text, option}) {
    if (const auto unit = to_brightness_unit(it)) return *unit;
  }
  fail(ErrorKind::input, "{}; give --map-unit as K, mK, K_CMB, Jy/sr, MJy/sr or Jy/pixel",
       text.empty() ? "it states no unit" : fmt::format("the unit {} is unknown", quote(text)));
}

}  // namespace skymodel::io
