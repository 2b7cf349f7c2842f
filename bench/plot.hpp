#pragma once

#include <string>
#include <vector>

namespace skymodel::bench {

struct Series {
  struct Point {
    double x;
    double y;
  };
  std::string label;
  std::vector<Point> points;
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series;
};

/// Both axes are logarithmic.
std::string to_svg(const Plot& plot);

}  // namespace skymodel::bench
