#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "commands/drawing/colour_scale.hpp"

namespace skymodel::commands {

/// x + iy
using Point = std::complex<double>;

/// A white sheet, with y downwards. Lines and text go only where there is no colour.
class Canvas {
 public:
  Canvas(int width, int height, ColourMap map = ColourMap::sky);

  /// `level` is from 0 to 1 in the colour map.
  void colour(int x, int y, double level);
  /// From 0 for white to 1 for black. It covers any colour.
  void grey(int x, int y, double darkness);

  /// One pixel wide, and not smoothed.
  void line(Point from, Point to);

  /// `place` is half-way up a capital, and a fraction `along` of the way through the text.
  void text(std::string_view words, Point place, double along, bool upwards = false);

  std::string to_png() const;

 private:
  void darken(Point point, double opacity);
  std::uint8_t& at(int x, int y) { return pixels_[static_cast<std::size_t>(y) * width_ + x]; }

  int width_;
  int height_;
  ColourMap map_;
  std::vector<std::uint8_t> pixels_;  ///< Indices into the palette.
};

}  // namespace skymodel::commands
