#include "commands/drawing/font.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <gtest/gtest.h>

#include "commands/drawing/canvas.hpp"

namespace skymodel::test {
namespace {

/// The x and y of the pixels that are mostly black.
std::set<std::pair<int, int>> shape_of(std::string_view text) {
  std::set<std::pair<int, int>> shape;
  for (const auto& [x, y, opacity] : commands::RenderedText(text).pixels) {
    if (opacity > 0.5) shape.emplace(x, y);
  }
  return shape;
}

TEST(Font, HasAGlyphForEachCharacterOfNamesAndUnits) {
  // The first is in no font, and gives the box.
  std::set shapes = {shape_of(""), shape_of("\U0010FFFD")};
  EXPECT_EQ(shapes.size(), 2);
  for (const char* character : {"Q", "Z", "_", "#", "[", "λ", "δ", "°", "″", "±", "é", "Ж"}) {
    EXPECT_TRUE(shapes.insert(shape_of(character)).second) << character;
  }
}

TEST(Font, DrawsRightAndDownFromTheMiddleOfACapital) {
  // An L is a stem on the left, and a bar at the bottom.
  const auto shape = shape_of("L");
  const int left = shape.begin()->first;
  const int top = shape.begin()->second;
  const auto [right, bottom] = *shape.rbegin();
  EXPECT_GT(bottom, 0);
  EXPECT_EQ(top, -bottom);
  EXPECT_TRUE(shape.contains({left, bottom}));
  EXPECT_FALSE(shape.contains({right, top}));
  EXPECT_EQ(shape_of("LL").rbegin()->first, right + commands::RenderedText("L").width);
}

TEST(Font, ShowsInvalidUtf8Escaped) {
  EXPECT_EQ(shape_of("caf\xE9 "), shape_of(R"("caf\xe9 ")"));
}

TEST(Canvas, LeavesOutTextBeyondItsEdges) {
  commands::Canvas canvas(20, 20);
  for (const double y : {-20, 40}) canvas.text("above and below", {10, y}, 0.5);
  canvas.text("left", {-2, 10}, 1);
  canvas.text("right", {21, 10}, 0);
  EXPECT_EQ(canvas.to_png(), commands::Canvas(20, 20).to_png());
  canvas.text("across the whole width", {10, 10}, 0.5);
  EXPECT_NE(canvas.to_png(), commands::Canvas(20, 20).to_png());
}

}  // namespace
}  // namespace skymodel::test
