#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace skymodel::commands {

/// x + iy
using Point = std::complex<double>;

/// A white sheet, with y downwards. Lines and text go only where there is no colour.
class Canvas {
 public:
  Canvas(int width, int height);

  /// `level` is from 0 to 1 on the colour scale, which darkens evenly even when printed in grey.
  void colour(int x, int y, double level);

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
  std::vector<std::uint8_t> pixels_;  ///< Indices into the palette.
};

}  // namespace skymodel::commands
