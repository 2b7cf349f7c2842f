#pragma once

#include <string>
#include <vector>

namespace skymodel::commands {

struct Series {
  struct Point {
    double x;
    double y;
  };
  std::string label;
  /// One that an axis has no place for, such as NaN, breaks the line.
  std::vector<Point> points = {};
  bool broad = false;  ///< So that it shows from under one that matches it.
};

struct Plot {
  struct Scale {
    std::string label;
    double base = 0;  ///< Of its logarithms. 0: it is linear.
  };
  std::string title;
  Scale x;
  Scale y;
  std::vector<Series> series = {};
};

std::string to_svg(const Plot& plot);

}  // namespace skymodel::commands
