#pragma once

#include <complex>
#include <string_view>
#include <vector>

// Lettering by strokes, so that a picture needs no font from the system. It has just the characters
// of the pictures' labels.

namespace skymodel::pictures {

/// x + iy
using Spot = std::complex<double>;

struct Lettering {
  /// Capitals go from y = 0 up to 7.
  explicit Lettering(std::string_view text);

  std::vector<std::vector<Spot>> strokes;
  double width = 0;
};

}  // namespace skymodel::pictures
