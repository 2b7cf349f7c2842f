#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "io/fits/fits_file.hpp"

namespace skymodel::io {

/// East and north, in the plane of projection.
using PlaneVector = std::array<double, 2>;

/// Turns a vector from its first axis towards its second.
PlaneVector turned(const PlaneVector& vector, double radians);

/// The keywords of the selected header that take pixels to coordinates, with WCSLIB's defaults and
/// order of precedence. Axes count from 1, and the first two are the celestial ones.
class Wcs {
 public:
  explicit Wcs(const FitsFile& fits);

  /// An element of the matrix of the celestial axes, from CD, or from CDELT and PC. It is empty if
  /// the header gives the axis no scale.
  std::optional<double> celestial_step(int axis, int pixel_axis) const;
  /// The same on the diagonal, for any other axis.
  std::optional<double> own_step(int axis) const;

  bool has_matrix() const { return has_pc() || has_celestial_cd(); }
  /// CROTA2 in radians, or 0 if a matrix overrides it.
  double rotation() const;
  /// What LONPOLE turns the plane of projection by, in radians. `dec` is CRVAL2, in radians.
  /// Radio imagers mean 180 by a missing LONPOLE, even at the north pole, where FITS means 0.
  double pole_rotation(double dec, bool by_radio_imager, Warnings& warnings) const;
  /// PV2_1 and PV2_2 of SIN.
  PlaneVector slant() const;

  /// CRPIX of a further axis, which matters if it has a step. Without the card it is FITS's 0,
  /// unless the writer must have meant 1.
  double reference_pixel(int axis, std::size_t length, double step, Warnings& warnings) const;

  /// Refuses by name a distortion, a moved fiducial point, a parameter that `projection` does not
  /// take, and a matrix that mixes the sky with other axes, or those with each other.
  void require_regular(std::string_view projection) const;

 private:
  /// By their two indices. The drafts, which CASA and Miriad have followed, spell them otherwise.
  using Indexed = std::map<std::pair<int, int>, std::string>;

  std::optional<double> element(const Indexed& keywords, int i, int j) const;
  bool has_pc() const { return !pc_.empty(); }
  bool has_celestial_cd() const;
  void require_value(const std::string& keyword, double standard, std::string_view feature) const;
  void require_separate_axes() const;

  const FitsFile& fits_;
  Indexed pc_, cd_, pv_;
  std::vector<std::string> distortions_;
};

}  // namespace skymodel::io
