#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "io/sky/brightness_unit.hpp"
#include "io/sky/frames.hpp"
#include "skymodel/files.hpp"

namespace skymodel::io {

/// The fluxes of many points or pixels, in columns.
struct FluxColumns {
  /// Whether a row is anything but zero.
  bool has_flux(std::size_t row) const;
  void clear(std::size_t row);
  /// Sets a component's flux and spectrum. The solid angle matters if the unit is a brightness.
  void fill(Component& component, std::size_t row, double solid_angle = 0) const;

  std::size_t rows = 0;
  BrightnessUnit unit = {};
  /// [frequency][row], for I, Q, U and V. A parameter that is zero may be empty.
  std::array<std::vector<double>, 4> stokes = {};
  /// If the spectra are lists. Otherwise there is one flux for each row.
  std::vector<double> frequencies = {};
  Interpolation interpolation = Interpolation::none;
  /// Otherwise they are power laws of flux density. Each has a value for each row, or one for all.
  std::vector<double> indices = {0};
  std::vector<double> reference_frequencies = {0};
};

/// A HEALPix map. Each pixel with flux stands for a point at its centre.
struct SkyMap {
  /// Throws for an impossible resolution or pixel.
  void validate() const;

  /// Calls `take` with the points of one of so many shares. Each share is a random sample of the
  /// map, and so has no edges whose fringes the others would have to cancel.
  void visit(const std::function<void(std::size_t row, Component&&)>& take, std::size_t share = 0,
             std::size_t shares = 1) const;
  Component point(std::size_t row) const;
  std::size_t count_points() const;

  std::int64_t nside = 0;
  bool nested = false;
  SkyFrame frame = SkyFrame::j2000;
  std::vector<std::int64_t> pixels = {};  ///< Of each row. Empty if the rows are the pixels.
  FluxColumns fluxes = {};
};

/// Refuses or drops the invalid pixels. A small map then becomes the model's components. A large
/// one stays as ModelFile::map, less an even sample, which lets checks judge it by its components.
void add_map(ModelFile& model, SkyMap map, const ModelOptions& options);

}  // namespace skymodel::io
