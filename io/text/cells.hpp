#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Rows of delimited text, as people and spreadsheets write them.

namespace skymodel::io {

/// A run of blanks and tabs is one `blanks`. The others can leave a cell empty.
enum class Separator : char { blanks = ' ', tab = '\t', comma = ',', semicolon = ';' };

/// What lies between words, while a row's separator is not yet known.
inline constexpr std::string_view any_separator = " \t,;\"";

/// Whether `text` starts with a `#` that is not one of a spreadsheet's error values, such as #N/A.
bool starts_with_comment(std::string_view text);

/// The text of a line that is all comment.
std::optional<std::string_view> comment_in(std::string_view line);

/// Whether a line holds nothing but blanks, separators and empty quotes.
bool is_empty_row(std::string_view line);

/// Whether `separator` occurs in a row, outside quotes and before any comment.
bool has_separator(std::string_view row, Separator separator);

/// A row's separator. Semicolons and tabs win over commas, which may be decimal marks.
Separator separator_of(std::string_view row);

/// Splits rows into cells, reusing its memory from one to the next.
class CellSplitter {
 public:
  /// The cells before any `#` comment, trimmed and unquoted, without the empty ones at the end.
  /// They are valid until the next call.
  const std::vector<std::string_view>& split(std::string_view row, Separator separator);

  /// How many cells that row had, with the empty ones at its end.
  std::size_t full_width() const { return full_width_; }

 private:
  std::string_view take_quoted(std::string_view& row);

  std::vector<std::string_view> cells_;
  std::string unquoted_;
  std::size_t full_width_ = 0;
};

/// Lets a file use decimal commas, provided that none of them could be grouping thousands.
class DecimalMark {
 public:
  /// The cell with a decimal point, valid until the next call.
  std::string_view to_point(std::string_view cell, std::size_t line);

  /// Throws if, after the last cell, the commas can still be read in two ways.
  void require_unambiguous(Separator separator) const;

 private:
  struct Example {
    std::size_t line = 0;
    std::string cell = {};
  };

  Example point_;
  Example comma_;
  bool comma_is_decimal_ = false;
  std::string converted_;
};

}  // namespace skymodel::io
