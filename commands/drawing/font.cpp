#include "commands/drawing/font.hpp"

#include <filesystem>
#include <memory>

#include <freetype/freetype.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"

// The assembler copies the font's file into the program. It must stay whole, because it holds the
// copyright notice and licence that have to go with every copy.
asm(".pushsection .rodata\n"
    "embedded_font: .incbin \"" SKYMODEL_FONT
    "\"\n"
    "0: .balign 4\n"
    "embedded_font_bytes: .long 0b - embedded_font\n"
    ".popsection");
// NOLINTNEXTLINE(modernize-avoid-c-arrays): only the assembler knows the length.
extern "C" [[gnu::visibility("hidden")]] const FT_Byte embedded_font[];
extern "C" [[gnu::visibility("hidden")]] const int embedded_font_bytes;

namespace skymodel::commands {
namespace {

constexpr int font_pixels = 15;
constexpr int half_a_capital = 5;

void check_freetype(FT_Error error) {
  if (error != 0) fail(ErrorKind::system, "cannot draw text: FreeType gives error {}", error);
}

/// The standard library decodes UTF-8 without a locale only for a path.
std::u32string code_points(std::string_view text) try {
  return std::filesystem::path(text).u32string();
} catch (const std::filesystem::filesystem_error&) {
  return std::filesystem::path(quote(text)).u32string();
}

}  // namespace

RenderedText::RenderedText(std::string_view text) {
  FT_Library library = nullptr;
  check_freetype(FT_Init_FreeType(&library));
  const std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> owner(library, FT_Done_FreeType);
  FT_Face face = nullptr;
  check_freetype(FT_New_Memory_Face(library, embedded_font, embedded_font_bytes, 0, &face));
  check_freetype(FT_Set_Pixel_Sizes(face, 0, font_pixels));
  for (const char32_t character : code_points(text)) {
    check_freetype(FT_Load_Char(face, character, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP));
    const FT_GlyphSlotRec& glyph = *face->glyph;
    for (int y = 0; y < static_cast<int>(glyph.bitmap.rows); ++y) {
      for (int x = 0; x < static_cast<int>(glyph.bitmap.width); ++x) {
        pixels.push_back({width + glyph.bitmap_left + x, half_a_capital + 1 - glyph.bitmap_top + y,
                          glyph.bitmap.buffer[y * glyph.bitmap.pitch + x] / 255.0});
      }
    }
    width += static_cast<int>(glyph.advance.x / 64);
  }
}

}  // namespace skymodel::commands
