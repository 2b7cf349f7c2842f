#pragma once

#include <string_view>
#include <vector>

namespace skymodel::commands {

/// One line of UTF-8 text, drawn in the font that the build embeds.
struct RenderedText {
  /// A character that the font lacks is a box, and invalid UTF-8 is shown escaped.
  explicit RenderedText(std::string_view text);

  /// From the left end, half-way up a capital, with y downwards.
  struct Pixel {
    int x;
    int y;
    double opacity;
  };
  std::vector<Pixel> pixels;
  int width = 0;
};

}  // namespace skymodel::commands
