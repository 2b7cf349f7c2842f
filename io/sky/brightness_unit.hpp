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

/// The same, or else that of --map-unit. If neither is known it throws, and asks for the option.
BrightnessUnit parse_brightness_unit(std::string_view text, std::string_view option = {});

}  // namespace skymodel::io
