#pragma once

#include <optional>
#include <string_view>

namespace skymodel::io {

/// The unit of a pixel.
struct BrightnessUnit {
  enum class Kind {
    flux,            ///< Jy in the whole pixel.
    per_steradian,   ///< Jy/sr.
    rayleigh_jeans,  ///< Kelvin, as radio astronomers use it.
    cmb,             ///< Kelvin of a small change in the microwave background's temperature.
  };

  bool needs_frequency() const { return kind == Kind::rayleigh_jeans || kind == Kind::cmb; }

  /// The flux of a pixel of 1. The solid angle is in steradians.
  double janskys(double frequency, double solid_angle) const;

  Kind kind = Kind::flux;
  double scale = 1;
};

/// From "K", "mK_RJ", "uK_CMB", "Jy/sr", "MJy sr-1", "Jy/pixel" and the like.
std::optional<BrightnessUnit> to_brightness_unit(std::string_view text);

/// The same, but it throws, and asks for --map-unit.
BrightnessUnit parse_brightness_unit(std::string_view text);

}  // namespace skymodel::io
