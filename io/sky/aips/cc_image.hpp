#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/base/units.hpp"
#include "core/base/warning.hpp"
#include "io/fits/wcs.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::io {

/// What the image's header says about the CC tables attached to it.
struct CcImage {
  /// Degrees east and north of the centre, for a row's DELTAX and DELTAY.
  PlaneVector on_sky(double x, double y) const;
  /// Whether a position angle is the same in the image as on the sky.
  bool keeps_angles() const { return !matrix && std::remainder(rotation, pi) == 0; }

  Direction centre = {};
  /// The offsets are pixels times CDELT. This is where a unit of each lies, if PC or CD moves it.
  std::optional<std::array<PlaneVector, 2>> matrix = {};
  double rotation = 0;  ///< By CROTA2 and LONPOLE, in radians.
  /// A Stokes parameter or a parallel hand.
  Correlation correlation = Correlation::i;
  std::optional<double> frequency = {};
  bool is_cube = false;  ///< It has several planes along frequency.
};

/// Reads the selected header, and refuses any geometry under which the offsets would not be
/// direction cosines about the centre.
CcImage read_cc_image(const FitsFile& fits, Warnings& warnings);

}  // namespace skymodel::io
