#pragma once

#include <span>

#include "commands/drawing/canvas.hpp"
#include "commands/drawing/ticks.hpp"
#include "commands/image/framing.hpp"
#include "commands/image/synthesised_beam.hpp"

namespace skymodel::commands {

/// What a picture says about itself.
struct Caption {
  std::string source;   ///< The file and column.
  std::string content;  ///< "Stokes I, natural weights"
  std::optional<Direction> centre = {};
  std::optional<SynthesisedBeam> beam = {};
  std::string unit = {};  ///< Of the visibilities.
};

/// "vis.h5", or "obs.ms, column DATA"
std::string source_text(const std::filesystem::path& path, const std::string& column);

/// The unit of a file's visibilities. Jy is assumed if it names none.
std::string unit_of(const io::Description& file);

/// An image with axes and a colour bar. A large one is binned, keeping the strongest pixel of each
/// bin, so that no source is lost.
class SkyPicture {
 public:
  SkyPicture(const Framing& framing, Caption caption);

  /// Whole rows. NaN is beyond the horizon.
  void add_rows(std::size_t first, std::span<const double> pixels);

  /// Of the bins.
  const std::vector<double>& values() const { return values_; }

  std::string to_png(const ColourScale& colours) const;
  /// For powers. It shows up to 40 dB below the peak.
  std::string to_png_in_decibels() const;
  /// The same frame, with nothing in it.
  std::string axes_to_png() const;

  /// In the PNG's pixels.
  Point size() const;
  /// Empty if the direction is out of the frame.
  std::optional<Point> point_of(double l, double m) const;

 private:
  int side() const { return static_cast<int>(bins_) * zoom_; }
  /// Pixels east and south of the picture's corner.
  Point offset_of(double l, double m) const;
  void draw_axes(Canvas& canvas) const;
  void draw_caption(Canvas& canvas) const;
  void draw_beam(Canvas& canvas, const SynthesisedBeam& beam) const;
  void draw_colour_bar(Canvas& canvas, const ColourScale& colours, const Unit& unit) const;
  std::string draw(const std::vector<double>& values, const ColourScale& colours,
                   const Unit& unit) const;

  Framing framing_;
  Caption caption_;
  std::size_t bin_size_;
  std::size_t bins_;
  int zoom_;
  std::vector<double> values_;  ///< [y][x] of the bins.
};

}  // namespace skymodel::commands
