#include "bench/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

namespace skymodel::bench {
namespace {

constexpr double left = 80;
constexpr double right = 600;
constexpr double top = 45;
constexpr double bottom = 385;

// Told apart with any kind of colour vision.
constexpr std::array colours = {"#555555", "#0072b2", "#d55e00", "#009e73",
                                "#cc79a7", "#e69f00", "#56b4e9"};

/// Spans whole powers of its base.
class Axis {
 public:
  Axis(const Plot& plot, double Series::Point::*value, double base, double from, double to)
      : base_(base), from_(from), to_(to) {
    for (const Series& series : plot.series) {
      for (const Series::Point& point : series.points) {
        first_ = std::min(first_, static_cast<int>(std::floor(power(point.*value) + 1e-9)));
        last_ = std::max(last_, static_cast<int>(std::ceil(power(point.*value) - 1e-9)));
      }
    }
    last_ = std::max(last_, first_ + 1);
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (power(value) - first_) / (last_ - first_);
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    for (int step = first_; step <= last_; ++step) values.push_back(std::pow(base_, step));
    return values;
  }

 private:
  double power(double value) const { return std::log(value) / std::log(base_); }

  double base_;
  double from_;
  double to_;
  int first_ = 1000;
  int last_ = -1000;
};

std::string text(double x, double y, std::string_view words, std::string_view style) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}><![CDATA[{}]]></text>\n", x, y, style, words);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>\n", x1, y1, x2, y2, style);
}

}  // namespace

std::string to_svg(const Plot& plot) {
  const Axis x(plot, &Series::Point::x, 4, left, right);
  const Axis y(plot, &Series::Point::y, 10, bottom, top);
  constexpr std::string_view centred = "text-anchor='middle'";
  constexpr std::string_view grid = "stroke='#dddddd'";

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='840' height='440' viewBox='0 0 840 440' "
      "font-family='sans-serif' font-size='13'>\n<rect width='840' height='440' fill='white'/>\n";
  svg += text(left, 26, plot.title, "font-size='16'");
  svg += text((left + right) / 2, bottom + 42, plot.x_label, centred);
  svg +=
      text(-(top + bottom) / 2, 22, plot.y_label, "text-anchor='middle' transform='rotate(-90)'");
  for (const double tick : x.ticks()) {
    svg += line(x.place(tick), top, x.place(tick), bottom, grid);
    svg += text(x.place(tick), bottom + 19, fmt::format("{:.0f}", tick), centred);
  }
  for (const double tick : y.ticks()) {
    svg += line(left, y.place(tick), right, y.place(tick), grid);
    svg += text(left - 8, y.place(tick) + 4, fmt::format("{:g}", tick), "text-anchor='end'");
  }

  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const char* const colour = colours[index % colours.size()];
    const std::string stroke = fmt::format("fill='none' stroke='{}' stroke-width='2'", colour);
    std::string path;
    for (const auto& point : plot.series[index].points) {
      path += fmt::format("{:.1f},{:.1f} ", x.place(point.x), y.place(point.y));
      svg += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", x.place(point.x),
                         y.place(point.y), colour);
    }
    svg += fmt::format("<polyline points='{}' {}/>\n", path, stroke);
    const double row = top + 10 + 22 * static_cast<double>(index);
    svg += line(right + 16, row, right + 40, row, stroke);
    svg += text(right + 46, row + 4, plot.series[index].label, "");
  }
  return svg + "</svg>\n";
}

}  // namespace skymodel::bench
