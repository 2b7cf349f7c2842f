#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/drawing/colour_scale.hpp"

namespace skymodel::commands {

struct Series {
  struct Point {
    double x;
    double y;
  };
  /// The broad ones show from under a series that matches them.
  enum class Style { line, broad_line, points, broad_points };

  std::string label;
  /// One that an axis has no place for, such as NaN, breaks the line.
  std::vector<Point> points = {};
  Style style = Style::line;
};

struct Plot {
  struct Scale {
    std::string label;
    double base = 0;  ///< Of its logarithms. 0: it is linear.
    /// From the left or the bottom, if it is linear. Default: enough for the series.
    std::optional<std::array<double, 2>> range = {};
    std::vector<std::string> names = {};  ///< To show in place of 0, 1, 2 and so on.
    /// Of a default linear range, so that noise does not look like a trend.
    double least_span = 0;
  };
  /// Colours that fill the ranges of both scales.
  struct Cells {
    std::string label;
    std::size_t width = 0;
    std::vector<double> values = {};  ///< [y][x], from the bottom left. NaN is left white.
    ColourScale colours = {};
  };

  std::string title;
  Scale x;
  Scale y;
  std::vector<Series> series = {};
  std::optional<Cells> cells = {};
  bool square = false;
  std::vector<double> dashed_at = {};  ///< Values of x that get a vertical line.
};

/// Whether no point or cell can be drawn, as when every sample is flagged.
bool is_blank(const Plot& plot);

std::string to_svg(const Plot& plot);

}  // namespace skymodel::commands
