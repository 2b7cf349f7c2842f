#include "commands/drawing/sky_picture.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace skymodel::commands {
namespace {

constexpr int left_margin = 84;
constexpr int top_margin = 40;
constexpr int right_margin = 136;
constexpr int bottom_margin = 62;
constexpr double tick_length = 6;

void draw_box(Canvas& canvas, Point corner, double width, double height) {
  const std::array<Point, 5> corners = {
      Point(-1, -1), {width, -1}, {width, height}, {-1, height}, {-1, -1}};
  for (int end = 1; end < 5; ++end) canvas.line(corner + corners[end - 1], corner + corners[end]);
}

std::string tick_label(double value) {
  return fmt::format("{:g}", value);
}

}  // namespace

SkyPicture::SkyPicture(const Framing& framing, const std::optional<Direction>& centre)
    : framing_(framing),
      centre_(centre),
      bin_size_(divide_up(framing.size, 1024)),
      bins_(divide_up(framing.size, bin_size_)),
      zoom_(static_cast<int>(divide_up(500, bins_))),
      values_(bins_ * bins_, NAN) {}

void SkyPicture::add_rows(std::size_t first, std::span<const double> pixels) {
  for (std::size_t at = 0; at < pixels.size(); ++at) {
    if (std::isnan(pixels[at])) continue;
    double& bin =
        values_[(first + at / framing_.size) / bin_size_ * bins_ + at % framing_.size / bin_size_];
    if (!(std::abs(bin) > std::abs(pixels[at]))) bin = pixels[at];
    range_ = {std::min(range_.low, pixels[at]), std::max(range_.high, pixels[at])};
  }
}

Point SkyPicture::size() const {
  return Point(left_margin + right_margin, top_margin + bottom_margin) +
         Point(1, 1) * static_cast<double>(side());
}

Point SkyPicture::offset_of(double l, double m) const {
  const Position corner = framing_.image().corner;
  const double per_pixel = zoom_ / static_cast<double>(bin_size_);
  return {((corner.l - l) / framing_.scale + 0.5) * per_pixel,
          side() - ((m - corner.m) / framing_.scale + 0.5) * per_pixel};
}

std::optional<Point> SkyPicture::point_of(double l, double m) const {
  const Point offset = offset_of(l, m);
  const auto [least, most] = std::minmax({offset.real(), offset.imag()});
  if (least < 0 || most > side()) return {};
  return Point(left_margin, top_margin) + offset;
}

void SkyPicture::draw_axes(Canvas& canvas) const {
  const Point corner(left_margin, top_margin);
  const double half = framing_.scale * static_cast<double>(framing_.size - 1) / 2;
  const Unit unit = unit_for_angle(std::max(half, std::hypot(framing_.l, framing_.m) / 20));
  const auto ticks_about = [&](double middle) {
    const auto angle = [&](double cosine) {
      return std::asin(std::clamp(cosine, -0.95, 0.95)) / unit.size;
    };
    return round_ticks(angle(middle - half), angle(middle + half));
  };
  draw_box(canvas, corner, side(), side());
  for (const double tick : ticks_about(framing_.l)) {
    const Point foot =
        corner + Point(std::floor(offset_of(std::sin(tick * unit.size), 0).real()), side());
    canvas.line(foot, foot + Point(0, tick_length));
    canvas.text(tick_label(tick), foot + Point(0, 19), 0.5);
  }
  for (const double tick : ticks_about(framing_.m)) {
    const Point foot =
        corner + Point(-1, std::floor(offset_of(0, std::sin(tick * unit.size)).imag()));
    canvas.line(foot, foot - tick_length);
    canvas.text(tick_label(tick), foot - 12.0, 1);
  }
  const double middle = side() / 2.0;
  canvas.text(fmt::format("East offset ({})", unit.name), corner + Point(middle, side() + 44), 0.5);
  canvas.text(fmt::format("North offset ({})", unit.name), Point(16, top_margin + middle), 0.5,
              true);
  if (centre_) canvas.text(to_string(*centre_), corner + Point(middle, -19), 0.5);
}

void SkyPicture::draw_colour_bar(Canvas& canvas, Range colours, Unit unit) const {
  constexpr int width = 18;
  const int left = left_margin + side() + 16;
  for (int y = 0; y < side(); ++y) {
    for (int x = 0; x < width; ++x) canvas.colour(left + x, top_margin + y, 1 - (y + 0.5) / side());
  }
  draw_box(canvas, Point(left, top_margin), width, side());
  for (const double tick : round_ticks(colours.low / unit.size, colours.high / unit.size)) {
    const double depth = (colours.high - tick * unit.size) / (colours.high - colours.low);
    const Point foot(left + width, top_margin + std::floor(depth * side()));
    canvas.line(foot, foot + tick_length);
    canvas.text(tick_label(tick), foot + 11.0, 0);
  }
  canvas.text(unit.name, Point(size().real() - 16, top_margin + side() / 2.0), 0.5, true);
}

std::string SkyPicture::to_png(Range colours) const {
  if (colours.high == colours.low) colours.high += 1;
  return draw(values_, colours,
              colours.high - colours.low < 0.1 ? Unit{"mJy/beam", 1e-3} : Unit{"Jy/beam", 1});
}

std::string SkyPicture::to_png_in_decibels() const {
  const double peak = range_.high > 0 ? 10 * std::log10(range_.high) : 0;
  Range colours = {peak - 1, peak};
  std::vector<double> decibels = values_;
  for (double& value : decibels) {
    if (std::isnan(value)) continue;
    value = std::max(10 * std::log10(value), peak - 40);
    colours.low = std::min(colours.low, value);
  }
  return draw(decibels, colours, {"Power (dB)", 1});
}

std::string SkyPicture::draw(const std::vector<double>& values, Range colours, Unit unit) const {
  Canvas canvas(static_cast<int>(size().real()), static_cast<int>(size().imag()));
  for (int y = 0; y < side(); ++y) {
    for (int x = 0; x < side(); ++x) {
      const double value = values[(side() - 1 - y) / zoom_ * bins_ + x / zoom_];
      if (std::isnan(value)) continue;
      canvas.colour(left_margin + x, top_margin + y,
                    (value - colours.low) / (colours.high - colours.low));
    }
  }
  draw_axes(canvas);
  draw_colour_bar(canvas, colours, unit);
  return canvas.to_png();
}

}  // namespace skymodel::commands
