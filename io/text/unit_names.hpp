#pragma once

#include <optional>
#include <string_view>
#include <vector>

// The units that a text model may name, in a header or in a comment.

namespace skymodel::io {

enum class Dimension { none, flux, angle, frequency };

struct Unit {
  std::string_view name;
  Dimension dimension;
  double scale;  ///< To Jy, radians or Hz.
};

/// From "mJy", "[mJy]", "(millijansky)" or "0.001 Jy".
std::optional<Unit> to_unit(std::string_view text);

/// Whether a word, with or without brackets, is one of usual_units(), and so hardly prose.
bool is_usual_unit(std::string_view word);

std::vector<Unit> usual_units(Dimension dimension);

/// Those that follow no number. "Sources above 5 mJy" says nothing about a column, but "in units
/// of 1e-3 Jy" does, and is named by its text in `comment`.
std::vector<Unit> units_named_in(std::string_view comment);

}  // namespace skymodel::io
