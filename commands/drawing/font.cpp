#include "commands/drawing/font.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "core/base/units.hpp"

namespace skymodel::pictures {
namespace {

/// In a path, / lifts the pen, L x y draws to a spot, and O x y rx ry from to draws along an
/// ellipse between two angles in degrees.
struct Glyph {
  char letter;
  double width;
  const char* path;
};

constexpr auto glyphs = std::to_array<Glyph>({
    {' ', 1.5, ""},
    {'(', 1.6, "O 4 3 4 6 132 228"},
    {')', 1.6, "O -2.4 3 4 6 48 -48"},
    {'+', 4, "L 0 3.2 L 4 3.2 / L 2 1.2 L 2 5.2"},
    {'-', 3.4, "L 0 3.2 L 3.4 3.2"},
    {'.', 0.4, "O .2 .2 .2 .2 0 360"},
    {'/', 2.6, "L 0 -.8 L 2.6 7.2"},
    {'0', 4, "O 2 3.5 2 3.5 0 360"},
    {'1', 3.4, "L .5 5.6 L 2.3 7 L 2.3 0"},
    {'2', 4, "O 2 5.1 1.9 1.9 160 -40 L 0 0 L 4 0"},
    {'3', 4, "O 1.9 5.3 1.8 1.7 150 -90 O 1.9 1.85 2 1.85 90 -155"},
    {'4', 4.2, "L 3.1 0 L 3.1 7 L 0 2 L 4.2 2"},
    {'5', 4, "L 3.7 7 L .8 7 O 1.9 2.2 2.1 2.2 132 -150"},
    {'6', 4, "O 2 2.2 2 2.2 180 540 O 2.8 2.6 2.8 4.4 180 78"},
    {'7', 4, "L 0 7 L 4 7 L 1.3 0"},
    {'8', 4, "O 2 5.35 1.7 1.65 -90 270 O 2 1.85 2 1.85 90 450"},
    {'9', 4, "O 2 4.8 2 2.2 0 360 O 1.2 4.4 2.8 4.4 0 -102"},
    {'B', 4.2, "L 0 3.7 L 0 7 O 2.1 5.35 1.7 1.65 90 -90 L 0 3.7 L 0 0 O 2.3 1.85 1.9 1.85 -90 90"},
    {'E', 4, "L 4 7 L 0 7 L 0 0 L 4 0 / L 0 3.7 L 3.4 3.7"},
    {'J', 3.2, "L 3.2 7 O 1.6 1.7 1.6 1.7 0 -170"},
    {'N', 4.6, "L 0 0 L 0 7 L 4.6 0 L 4.6 7"},
    {'a', 3.9, "O 1.95 2.5 1.95 2.5 0 360 / L 3.9 5 L 3.9 0"},
    {'b', 3.9, "O 1.95 2.5 1.95 2.5 0 360 / L 0 7.3 L 0 0"},
    {'c', 3.6, "O 2.1 2.5 2.1 2.5 48 312"},
    {'d', 3.9, "O 1.95 2.5 1.95 2.5 0 360 / L 3.9 7.3 L 3.9 0"},
    {'e', 4, "L 0 2.6 O 2 2.5 2 2.5 2 318"},
    {'f', 2.5, "L .9 0 O 2.2 6 1.3 1.3 180 75 / L 0 5 L 2.5 5"},
    {'g', 3.9, "O 1.95 2.6 1.95 2.4 0 360 / L 3.9 5 O 2 -.3 1.9 1.8 0 -145"},
    {'h', 3.6, "L 0 7.3 L 0 0 / O 1.8 3.2 1.8 1.8 180 0 L 3.6 0"},
    {'i', 0.2, "L .1 0 L .1 5 / O .1 6.9 .1 .1 0 360"},
    {'m', 6, "L 0 5 L 0 0 / O 1.5 3.4 1.5 1.6 180 0 L 3 0 / O 4.5 3.4 1.5 1.6 180 0 L 6 0"},
    {'n', 3.6, "L 0 5 L 0 0 / O 1.8 3.2 1.8 1.8 180 0 L 3.6 0"},
    {'o', 4.1, "O 2.05 2.5 2.05 2.5 0 360"},
    {'r', 2.2, "L 0 5 L 0 0 / O 2 2.9 2 2.1 180 80"},
    {'s', 3.3, "O 1.65 3.75 1.5 1.25 25 250 O 1.65 1.25 1.65 1.3 70 -160"},
    {'t', 2.5, "L .9 6.5 O 2 1.1 1.1 1.1 180 290 / L 0 5 L 2.5 5"},
    {'y', 4, "L 0 5 L 2.05 0 / L 4 5 L 1.4 -1.7 L .4 -2"},
});

void trace(const char* path, double left, std::vector<std::vector<Spot>>& strokes) {
  std::istringstream words(path);
  words.imbue(std::locale::classic());
  strokes.emplace_back();
  for (char command = 0; words >> command;) {
    if (command == '/') {
      strokes.emplace_back();
      continue;
    }
    std::array<double, 6> numbers = {};
    for (int index = 0; index < (command == 'O' ? 6 : 2); ++index) words >> numbers[index];
    const auto [x, y, rx, ry, from, to] = numbers;
    const int steps = command == 'O' ? 20 : 1;
    for (int step = 0; step <= steps; ++step) {
      const double angle = (from + (to - from) * step / steps) * degree;
      strokes.back().emplace_back(left + x + rx * std::cos(angle), y + ry * std::sin(angle));
    }
  }
}

}  // namespace

Lettering::Lettering(std::string_view text) {
  constexpr double gap = 1.6;
  for (const char letter : text) {
    const auto* const glyph = std::ranges::find(glyphs, letter, &Glyph::letter);
    if (glyph == glyphs.end())
      throw std::logic_error(std::string("there is no glyph for ") + letter);
    trace(glyph->path, width, strokes);
    width += glyph->width + gap;
  }
  width -= gap;
}

}  // namespace skymodel::pictures
