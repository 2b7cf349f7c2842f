#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "io/fits/fits_file.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::io {

/// What the image's header says about the CC tables attached to it.
struct CcImage {
  Direction centre = {};
  double rotation = 0;  ///< CROTA2, in radians.
  /// A Stokes parameter or a parallel hand.
  Correlation correlation = Correlation::i;
  std::optional<double> frequency = {};
  bool is_cube = false;  ///< It has several planes along frequency.
};

/// Reads the selected header, and refuses any geometry under which the offsets would not be
/// direction cosines about the centre.
CcImage read_cc_image(const FitsFile& fits, Warnings& warnings);

}  // namespace skymodel::io
