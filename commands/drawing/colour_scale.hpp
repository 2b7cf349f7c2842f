#pragma once

#include <array>
#include <span>
#include <vector>

namespace skymodel::commands {

enum class ColourMap {
  sky,        ///< From nearly black to nearly white, evenly even when printed in grey.
  cells,      ///< The same from pale to dark, so that high cells stand out among white gaps.
  diverging,  ///< From blue through pale grey to red.
};

/// Red, green and blue from 0 to 1, at a level from 0 to 1.
std::array<double, 3> colour_in(ColourMap map, double level);

/// Gives values their levels by asinh(value / softening). That is linear well below the softening,
/// and logarithmic well above it. Each way to make one passes over NaN.
struct ColourScale {
  /// Linear within the noise or sidelobes, so that faint sources show beside bright ones.
  static ColourScale for_sky(std::span<const double> values);
  /// Diverging about zero, and nearly linear unless something stands far above the noise.
  static ColourScale about_zero(std::span<const double> values);
  /// For cells. It spans up to six decades below the largest value.
  static ColourScale logarithmic(std::span<const double> values);
  static ColourScale linear(double low, double high);

  /// 0 at `low` and 1 at `high`.
  double level(double value) const;
  /// Round values that are far enough apart to be labelled. Uneven ones include both ends.
  std::vector<double> ticks() const;

  ColourMap map = ColourMap::sky;
  double low = 0;
  double high = 1;
  double softening = 1;
};

}  // namespace skymodel::commands
