#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "io/fits/fits_file.hpp"
#include "skymodel/sky_model.hpp"

namespace skymodel::io {

/// The zenithal projections of FITS. NCP is a slant SIN.
enum class Projection { sin, tan, arc, zea, stg };

/// Where the pixels of an image lie. They count from 0, and x runs fastest.
struct ImageGeometry {
  std::size_t width = 0;
  std::size_t height = 0;
  Direction origin = {};
  /// The pixel at the origin, which may be fractional or outside the image.
  double origin_x = 0;
  double origin_y = 0;
  /// Radians east and north in the plane of projection, for a step in x and a step in y.
  std::array<double, 2> step_x = {};
  std::array<double, 2> step_y = {};
  Projection projection = Projection::sin;
  std::array<double, 2> slant = {};  ///< PV2_1 and PV2_2 of SIN.
  /// An image in memory may be about the phase centre, and have no origin. It is in plain SIN.
  bool has_origin = true;

  std::size_t pixels() const { return width * height; }

  bool is_plain_sin() const { return projection == Projection::sin && slant == std::array{0., 0.}; }

  /// Radians east and north in the plane of projection. For plain SIN, these are l and m.
  std::array<double, 2> in_plane(double x, double y) const {
    x -= origin_x;
    y -= origin_y;
    return {x * step_x[0] + y * step_y[0], x * step_x[1] + y * step_y[1]};
  }

  /// It is off the sky if the pixel is not within 90 degrees of the origin. The arithmetic
  /// may not change, because fingerprints hash the result. So WCSLIB cannot do this: it returns a
  /// latitude near 90 degrees, whose rounding changes the hashes of several pixels in a hundred.
  Position position_of(double x, double y) const;

  /// Of a pixel, in steradians.
  double solid_angle(double x, double y) const;
};

bool is_galactic(const FitsFile& fits);

/// Reads the selected header, and refuses by name what ImageGeometry cannot describe.
ImageGeometry read_geometry(const FitsFile& fits, std::size_t width, std::size_t height,
                            Warnings& warnings);

/// To a thousandth of a pixel.
bool same_grid(const ImageGeometry& a, const ImageGeometry& b);

/// Whether the middle of one lies within about the edges of the other.
bool same_field(const ImageGeometry& a, const ImageGeometry& b);

}  // namespace skymodel::io
