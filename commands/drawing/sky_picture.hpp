#pragma once

#include <span>

#include "commands/drawing/canvas.hpp"
#include "commands/drawing/ticks.hpp"
#include "commands/image/framing.hpp"

namespace skymodel::commands {

/// An image with axes and a colour bar. A large one is binned, keeping the strongest pixel of each
/// bin, so that no source is lost.
class SkyPicture {
 public:
  SkyPicture(const Framing& framing, const std::optional<Direction>& centre);

  /// Whole rows, in Jy/beam. NaN is beyond the horizon.
  void add_rows(std::size_t first, std::span<const double> pixels);

  struct Range {
    double low = 0;
    double high = 0;
  };
  Range range() const { return range_; }

  std::string to_png(Range colours) const;
  /// For powers. It shows up to 40 dB below the peak.
  std::string to_png_in_decibels() const;

  /// In the PNG's pixels.
  Point size() const;
  /// Empty if the direction is out of the frame.
  std::optional<Point> point_of(double l, double m) const;

 private:
  int side() const { return static_cast<int>(bins_) * zoom_; }
  /// Pixels east and south of the picture's corner.
  Point offset_of(double l, double m) const;
  void draw_axes(Canvas& canvas) const;
  void draw_colour_bar(Canvas& canvas, Range colours, Unit unit) const;
  std::string draw(const std::vector<double>& values, Range colours, Unit unit) const;

  Framing framing_;
  std::optional<Direction> centre_;
  std::size_t bin_size_;
  std::size_t bins_;
  int zoom_;
  std::vector<double> values_;  ///< [y][x] of the bins.
  Range range_;
};

}  // namespace skymodel::commands
