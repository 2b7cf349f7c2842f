#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/base/warning.hpp"
#include "io/sky/brightness_unit.hpp"
#include "io/sky/image/geometry.hpp"
#include "io/sky/image/pixels.hpp"
#include "skymodel/files.hpp"
#include "skymodel/observation.hpp"

namespace skymodel::io {

struct ImagePlane {
  Correlation correlation = Correlation::i;
  /// Each is 0 if the header doesn't give it.
  double frequency = 0;
  double bandwidth = 0;
  /// Of a Taylor series, in which it multiplies this power of (f - frequency) / frequency.
  int term = 0;
  PixelStatistics pixels = {};
  /// It was made from no data, and so says nothing of the sky.
  bool has_no_data = false;
  /// Of its correlation, its term, its pixels and where they lie.
  std::uint32_t hash = 0;
};

/// One image of a FITS file, or a CASA image.
struct ImageFile {
  /// As flux, but not yet times `jansky`. Blank pixels are NaN.
  void read_plane(const FitsFile& fits, std::size_t index, std::span<float> pixels) const;

  std::filesystem::path path = {};
  int hdu = 1;
  ImageGeometry geometry = {};
  float jansky = 1;                     ///< For a pixel of 1.
  std::vector<ImagePlane> planes = {};  ///< In the file's order.
  Warnings warnings = {};
  /// If it has one plane, that in Jy. Otherwise, or once this is reset, planes are read again.
  Image::Pixels sole_plane = {};
  std::optional<BrightnessUnit> brightness = {};  ///< If its pixels are not fluxes.
  bool is_galactic = false;                       ///< Its geometry has been converted.
};

std::unique_ptr<FitsFile> open_image(const std::filesystem::path& path);

/// Reads the header of the file's first image, and looks at each plane. It does the same for the
/// further Stokes parameters that eht-imaging keeps as images of their own.
std::vector<ImageFile> inspect_images(const std::filesystem::path& path,
                                      const ModelOptions& options);

}  // namespace skymodel::io
