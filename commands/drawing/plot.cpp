#include "commands/drawing/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "commands/drawing/markup.hpp"
#include "commands/drawing/ticks.hpp"

namespace skymodel::commands {
namespace {

/// A logarithmic one spans whole powers of its base.
class PlotAxis {
 public:
  PlotAxis(const Plot& plot, double Series::Point::*value, double base, double from, double to)
      : base_(base), from_(from), to_(to) {
    for (const Series& series : plot.series) {
      for (const Series::Point& point : series.points) {
        if (!std::isfinite(level(point.*value))) continue;
        low_ = std::min(low_, level(point.*value));
        high_ = std::max(high_, level(point.*value));
      }
    }
    if (low_ > high_) low_ = high_ = 0;
    if (base > 0) {
      low_ = std::floor(low_ + 1e-9);
      high_ = std::max(std::ceil(high_ - 1e-9), low_ + 1);
    } else {
      const double margin = high_ > low_ ? (high_ - low_) / 50 : 1;
      low_ -= margin;
      high_ += margin;
    }
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (level(value) - low_) / (high_ - low_);
  }

  std::vector<double> ticks() const {
    if (base_ == 0) return round_ticks(low_, high_);
    const int powers = static_cast<int>(high_ - low_);
    std::vector<double> values;
    for (int step = 0; step <= powers; step += 1 + powers / 12) {
      const double value = std::pow(base_, low_ + step);
      values.push_back(value);
      if (base_ == 10 && step < powers && powers <= 3)
        values.insert(values.end(), {2 * value, 5 * value});
    }
    return values;
  }

 private:
  double level(double value) const { return base_ > 0 ? std::log(value) / std::log(base_) : value; }

  double base_;
  double from_;
  double to_;
  double low_ = INFINITY;
  double high_ = -low_;
};

std::string svg_text(double x, double y, std::string_view words, std::string_view style) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, style, escaped(words));
}

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>\n", x1, y1, x2, y2, style);
}

std::string svg_series(const Series& series, const PlotAxis& x, const PlotAxis& y,
                       std::string_view colour) {
  std::string line;
  std::string dots;
  bool joined = false;
  for (const Series::Point& point : series.points) {
    const bool placed = std::isfinite(x.place(point.x) + y.place(point.y));
    const std::string place = fmt::format("{:.1f} {:.1f}", x.place(point.x), y.place(point.y));
    if (placed) line += (joined ? "L" : "M") + place;
    if (placed && (!joined || series.points.size() <= 100)) dots += "M" + place + "h0";
    joined = placed;
  }
  return fmt::format(
      "<g fill='none' stroke='{}' stroke-linecap='round' stroke-linejoin='round'><title>{}</title>"
      "<path d='{}' stroke-width='{}'/><path d='{}' stroke-width='{}'/></g>\n",
      colour, escaped(series.label), line, series.broad ? 6 : 1.5, dots, series.broad ? 9 : 5);
}

}  // namespace

std::string to_svg(const Plot& plot) {
  constexpr double left = 80;
  constexpr double right = 600;
  constexpr double top = 45;
  constexpr double bottom = 385;
  // Told apart with any kind of colour vision.
  constexpr std::array colours = {"#aaaaaa", "#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                  "#e69f00", "#56b4e9", "#000000", "#882255"};
  constexpr std::string_view centred = "text-anchor='middle'";
  constexpr std::string_view grid = "stroke='#dddddd'";
  const PlotAxis x(plot, &Series::Point::x, plot.x.base, left, right);
  const PlotAxis y(plot, &Series::Point::y, plot.y.base, bottom, top);

  // A key is of no use once the colours repeat.
  const bool has_key = plot.series.size() <= colours.size();
  std::size_t longest_label = 0;
  for (const Series& series : plot.series)
    longest_label = std::max(longest_label, has_key ? series.label.size() : 0);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='440' viewBox='0 0 {0} 440' "
      "font-family='sans-serif' font-size='13'>\n<rect width='{0}' height='440' fill='white'/>\n",
      656 + 8 * longest_label);
  svg += svg_text(left, 26, plot.title, "font-size='16'");
  svg += svg_text((left + right) / 2, bottom + 42, plot.x.label, centred);
  svg += svg_text(-(top + bottom) / 2, 22, plot.y.label,
                  "text-anchor='middle' transform='rotate(-90)'");
  for (const double tick : x.ticks()) {
    svg += svg_line(x.place(tick), top, x.place(tick), bottom, grid);
    svg += svg_text(x.place(tick), bottom + 19, fmt::format("{:.9g}", tick), centred);
  }
  for (const double tick : y.ticks()) {
    svg += svg_line(left, y.place(tick), right, y.place(tick), grid);
    svg += svg_text(left - 8, y.place(tick) + 4, fmt::format("{:g}", tick), "text-anchor='end'");
  }
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const char* const colour = colours[index % colours.size()];
    const double row = top + 10 + 22 * static_cast<double>(index);
    svg += svg_series(plot.series[index], x, y, colour);
    if (!has_key) continue;
    svg += svg_line(
        right + 16, row, right + 40, row,
        fmt::format("stroke='{}' stroke-width='{}'", colour, plot.series[index].broad ? 6 : 2));
    svg += svg_text(right + 46, row + 4, plot.series[index].label, "");
  }
  return svg + "</svg>\n";
}

}  // namespace skymodel::commands
