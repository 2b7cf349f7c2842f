#include "commands/drawing/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "commands/drawing/canvas.hpp"
#include "commands/drawing/markup.hpp"
#include "commands/drawing/ticks.hpp"

namespace skymodel::commands {
namespace {

/// Told apart with any kind of colour vision.
constexpr std::array series_colours = {"#aaaaaa", "#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                       "#e69f00", "#56b4e9", "#000000", "#882255"};

/// A logarithmic one spans whole powers of its base.
class PlotAxis {
 public:
  PlotAxis(const Plot& plot, const Plot::Scale& scale, double Series::Point::*value, double from,
           double to)
      : scale_(scale), from_(from), to_(to) {
    if (!scale.names.empty()) {
      low_ = -0.5;
      high_ = static_cast<double>(scale.names.size()) - 0.5;
    } else if (scale.range) {
      low_ = scale.range->front();
      high_ = scale.range->back();
    } else {
      cover(plot.series, value);
    }
  }

  double place(double value) const {
    return from_ + (to_ - from_) * (level(value) - low_) / (high_ - low_);
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    if (!scale_.names.empty()) {
      for (std::size_t index = 0; index < scale_.names.size(); index += name_step())
        values.push_back(static_cast<double>(index));
      return values;
    }
    if (scale_.base == 0) return round_ticks(std::min(low_, high_), std::max(low_, high_));
    const int powers = static_cast<int>(high_ - low_);
    for (int step = 0; step <= powers; step += 1 + powers / 12) {
      const double value = std::pow(scale_.base, low_ + step);
      values.push_back(value);
      if (scale_.base == 10 && step < powers && powers <= 3)
        values.insert(values.end(), {2 * value, 5 * value});
    }
    return values;
  }

  std::string label(double tick) const {
    if (!scale_.names.empty()) return scale_.names[static_cast<std::size_t>(tick)];
    return fmt::format("{:.{}g}", tick, std::abs(tick) < 1e6 ? 9 : 6);
  }

  /// Names shrink until they fit side by side.
  std::string font() const {
    if (scale_.names.empty()) return {};
    const double room = std::abs(place(static_cast<double>(name_step())) - place(0));
    return fmt::format(" font-size='{:.1f}'", std::min(room, 12.0));
  }

 private:
  void cover(const std::vector<Series>& all, double Series::Point::*value) {
    for (const Series& series : all) {
      for (const Series::Point& point : series.points) {
        if (!std::isfinite(level(point.*value))) continue;
        low_ = std::min(low_, level(point.*value));
        high_ = std::max(high_, level(point.*value));
      }
    }
    if (low_ > high_) low_ = high_ = 0;
    if (scale_.base > 0) {
      low_ = std::floor(low_ + 1e-9);
      high_ = std::max(std::ceil(high_ - 1e-9), low_ + 1);
    } else {
      double margin = std::max((high_ - low_) / 50, (scale_.least_span - (high_ - low_)) / 2);
      if (margin == 0) margin = 1;
      low_ -= margin;
      high_ += margin;
    }
  }

  double level(double value) const {
    return scale_.base > 0 ? std::log(value) / std::log(scale_.base) : value;
  }

  std::size_t name_step() const { return 1 + (scale_.names.size() - 1) / 64; }

  const Plot::Scale& scale_;
  double from_;
  double to_;
  double low_ = INFINITY;
  double high_ = -low_;
};

std::string svg_text(double x, double y, std::string_view words, std::string_view style) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, style, escaped(words));
}

/// It reads upwards.
std::string turned_text(double x, double y, std::string_view words, const std::string& style) {
  return svg_text(-y, x, words, style + " transform='rotate(-90)'");
}

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view style) {
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' {}/>\n", x1, y1, x2, y2, style);
}

bool is_broad(const Series& series) {
  return series.style == Series::Style::broad_line || series.style == Series::Style::broad_points;
}

bool is_line(const Series& series) {
  return series.style == Series::Style::broad_line || series.style == Series::Style::line;
}

std::string svg_series(const Series& series, const PlotAxis& x, const PlotAxis& y,
                       std::string_view colour) {
  const bool few = series.points.size() <= 100;
  std::string line;
  std::string dots;
  bool joined = false;
  for (const Series::Point& point : series.points) {
    const bool placed = std::isfinite(x.place(point.x) + y.place(point.y));
    const std::string place = fmt::format("{:.1f} {:.1f}", x.place(point.x), y.place(point.y));
    if (placed && is_line(series)) line += (joined ? "L" : "M") + place;
    if (placed && (!joined || few)) dots += "M" + place + "h0";
    joined = placed && is_line(series);
  }
  const double dot = is_line(series) || few ? 5 : series.points.size() <= 1000 ? 3 : 2;
  return fmt::format(
      "<g fill='none' stroke='{}' stroke-linecap='round' stroke-linejoin='round'><title>{}</title>"
      "<path d='{}' stroke-width='{}'/><path d='{}' stroke-width='{:g}'/></g>\n",
      colour, escaped(series.label), line, is_broad(series) ? 6 : 1.5, dots,
      is_broad(series) ? 1.8 * dot : dot);
}

/// What the longest of a scale's names needs, beyond what numbers do.
double room_for_names(const Plot::Scale& scale) {
  std::size_t longest = 2;
  for (const std::string& name : scale.names) longest = std::max(longest, name.size());
  return 7.5 * static_cast<double>(std::min<std::size_t>(longest, 20) - 2);
}

class PlotWriter {
 public:
  explicit PlotWriter(const Plot& plot)
      : plot_(plot),
        left_(90 + std::max(room_for_names(plot.y) - 30, 0.0)),
        right_(left_ + (plot.square ? 440 : 520)),
        bottom_(top + (plot.square ? 440 : 340)),
        height_(bottom_ + 55 + room_for_names(plot.x)),
        x_(plot, plot.x, &Series::Point::x, left_, right_),
        y_(plot, plot.y, &Series::Point::y, bottom_, top) {}

  std::string svg() const {
    std::size_t longest_label = 0;
    for (const Series& series : plot_.series)
      longest_label = std::max(longest_label, has_key() ? series.label.size() : 0);
    std::string svg = fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
        "font-family='sans-serif' font-size='13'>\n<rect width='{0}' height='{1}' fill='white'/>\n",
        std::max(730.0, right_ + 56 + 8 * static_cast<double>(longest_label)), height_);
    svg += svg_text(left_, 26, plot_.title, "font-size='16'") + axes();
    if (plot_.cells) svg += cells(*plot_.cells);
    for (std::size_t index = 0; index < plot_.series.size(); ++index) {
      svg += svg_series(plot_.series[index], x_, y_, colour(index));
      if (has_key()) svg += key(index);
    }
    return svg + "</svg>\n";
  }

 private:
  static constexpr double top = 45;

  /// One is of no use for a lone series, or once the colours repeat.
  bool has_key() const {
    return plot_.series.size() <= series_colours.size() &&
           std::ranges::none_of(plot_.series, &std::string::empty, &Series::label);
  }

  /// Grey is for what lies under the others.
  const char* colour(std::size_t index) const {
    return series_colours[(index + (plot_.series.size() == 1 ? 1 : 0)) % series_colours.size()];
  }

  std::string axes() const {
    const std::string centred = "text-anchor='middle'";
    const std::string at_end = "text-anchor='end'";
    // Cells get ticks in place of a grid.
    const std::string_view grid = plot_.cells ? "stroke='black'" : "stroke='#dddddd'";
    std::string svg = svg_text((left_ + right_) / 2, height_ - 13, plot_.x.label, centred) +
                      turned_text(22, (top + bottom_) / 2, plot_.y.label, centred);
    for (const double tick : x_.ticks()) {
      const double at = x_.place(tick);
      svg += svg_line(at, plot_.cells ? bottom_ + 4 : top, at, bottom_, grid);
      svg += plot_.x.names.empty()
                 ? svg_text(at, bottom_ + 19, x_.label(tick), centred)
                 : turned_text(at + 3, bottom_ + 8, x_.label(tick), at_end + x_.font());
    }
    for (const double tick : y_.ticks()) {
      const double at = y_.place(tick);
      svg += svg_line(left_, at, plot_.cells ? left_ - 4 : right_, at, grid);
      svg += svg_text(left_ - 8, at + 4, y_.label(tick), at_end + y_.font());
    }
    for (const double value : plot_.dashed_at) {
      if (const double at = x_.place(value); at >= left_ && at <= right_)
        svg += svg_line(at, top, at, bottom_, "stroke='black' stroke-dasharray='5'");
    }
    return svg;
  }

  std::string key(std::size_t index) const {
    const Series& series = plot_.series[index];
    const double row = top + 10 + 22 * static_cast<double>(index);
    const double half = is_line(series) ? 11 : 0;
    const int width = (is_line(series) ? 2 : 5) + (is_broad(series) ? 4 : 0);
    return svg_line(right_ + 28 - half, row, right_ + 28 + half, row,
                    fmt::format("stroke='{}' stroke-width='{}' stroke-linecap='round'",
                                colour(index), width)) +
           svg_text(right_ + 46, row + 4, series.label, "");
  }

  std::string framed(const Canvas& canvas, double left, double width) const {
    return fmt::format(
        "<image {0} preserveAspectRatio='none' style='image-rendering: pixelated' href='{1}'/>\n"
        "<rect {0} fill='none' stroke='black'/>\n",
        fmt::format("x='{}' y='{}' width='{}' height='{}'", left, top, width, bottom_ - top),
        png_url(canvas.to_png()));
  }

  std::string cells(const Plot::Cells& cells) const {
    const ColourScale& colours = cells.colours;
    const auto width = static_cast<int>(cells.width);
    const auto height = static_cast<int>(cells.values.size() / cells.width);
    Canvas picture(width, height, colours.map);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const double value = cells.values[y * cells.width + x];
        if (!std::isnan(value)) picture.colour(x, height - 1 - y, colours.level(value));
      }
    }
    constexpr int steps = 240;
    Canvas bar(1, steps, colours.map);
    for (int y = 0; y < steps; ++y) bar.colour(0, y, 1 - y / (steps - 1.0));

    std::string svg = framed(picture, left_, right_ - left_) + framed(bar, right_ + 14, 16);
    for (const double tick : colours.ticks()) {
      const double at = std::lerp(bottom_, top, colours.level(tick));
      svg += svg_line(right_ + 30, at, right_ + 34, at, "stroke='black'") +
             svg_text(right_ + 38, at + 4, fmt::format("{:g}", tick), "class='level'");
    }
    return svg +
           turned_text(right_ + 115, (top + bottom_) / 2, cells.label, "text-anchor='middle'");
  }

  const Plot& plot_;
  double left_;
  double right_;
  double bottom_;
  double height_;
  PlotAxis x_;
  PlotAxis y_;
};

}  // namespace

bool is_blank(const Plot& plot) {
  if (plot.cells)
    return std::ranges::all_of(plot.cells->values, [](double it) { return std::isnan(it); });
  const auto has_place = [&](const Series::Point& it) {
    return std::isfinite(it.x + it.y) && (plot.y.base == 0 || it.y > 0);
  };
  return std::ranges::none_of(plot.series, [&](const Series& series) {
    return std::ranges::any_of(series.points, has_place);
  });
}

std::string to_svg(const Plot& plot) {
  return PlotWriter(plot).svg();
}

}  // namespace skymodel::commands
