#include "commands/drawing/canvas.hpp"

#include <algorithm>

#include <png.h>

#include "commands/drawing/font.hpp"
#include "core/base/fail.hpp"

namespace skymodel::commands {
namespace {

/// The palette goes from white to black, and then has the colour scale.
constexpr int greys = 16;
constexpr int levels = 256 - greys;

std::vector<std::uint8_t> palette(ColourMap map) {
  std::vector<std::uint8_t> bytes;
  for (int grey = 0; grey < greys; ++grey)
    bytes.insert(bytes.end(), 3, static_cast<std::uint8_t>(255 - 17 * grey));
  for (int level = 0; level < levels; ++level) {
    for (const double part : colour_in(map, level / (levels - 1.0))) {
      bytes.push_back(static_cast<std::uint8_t>(std::lround(255 * std::clamp(part, 0.0, 1.0))));
    }
  }
  return bytes;
}

}  // namespace

Canvas::Canvas(int width, int height, ColourMap map)
    : width_(width),
      height_(height),
      map_(map),
      pixels_(static_cast<std::size_t>(width) * height) {}

void Canvas::colour(int x, int y, double level) {
  at(x, y) =
      static_cast<std::uint8_t>(greys + std::lround((levels - 1) * std::clamp(level, 0.0, 1.0)));
}

void Canvas::grey(int x, int y, double darkness) {
  at(x, y) = static_cast<std::uint8_t>(std::lround((greys - 1) * darkness));
}

void Canvas::darken(Point point, double opacity) {
  const auto x = static_cast<int>(std::lround(point.real()));
  const auto y = static_cast<int>(std::lround(point.imag()));
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  at(x, y) = std::max(at(x, y), static_cast<std::uint8_t>(std::lround((greys - 1) * opacity)));
}

void Canvas::line(Point from, Point to) {
  const double length = std::abs(to - from);
  for (int step = 0; step <= length; ++step) darken(from + (to - from) * (step / length), 1);
}

void Canvas::text(std::string_view words, Point place, double along, bool upwards) {
  const RenderedText rendered(words);
  const double shift = std::round(along * rendered.width);
  const Point turn = upwards ? Point(0, -1) : 1;
  for (const auto& [x, y, opacity] : rendered.pixels) {
    darken(place + turn * Point(x - shift, y), opacity);
  }
}

std::string Canvas::to_png() const {
  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = greys + levels;
  png_alloc_size_t size = 2 * pixels_.size() + 4096;
  std::string bytes(size, 0);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0,
                                palette(map_).data()) == 0) {
    fail(ErrorKind::system, "cannot encode a PNG: {}", std::string_view(image.message));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace skymodel::commands
