#pragma once

#include <array>
#include <limits>
#include <vector>

#include "io/model/image/geometry.hpp"

namespace skymodel::io {

/// In Jy. Blank pixels are 0.
using Pixels = std::vector<float>;

/// The sky within one band: from its start, up to but not including its end.
struct ImageLayer {
  double band_start = 0;
  double band_end = std::numeric_limits<double>::infinity();
  /// For I, Q, U and V, the coefficients of 1, t, t^2 and so on. A parameter that is 0 has none.
  std::array<std::vector<Pixels>, 4> coefficients = {};
};

/// A model as pixels. A polynomial across frequency is one layer, and each step is a layer.
struct ModelImage {
  ImageGeometry geometry = {};
  /// t = (frequency - centre_frequency) / half_span, which keeps the coefficients within float.
  double centre_frequency = 0;
  double half_span = 0;
  std::vector<ImageLayer> layers = {};
};

}  // namespace skymodel::io
