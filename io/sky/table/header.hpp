#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"

namespace skymodel::io {

/// What a column of the text table can hold.
enum class Quantity {
  flux,
  q,
  u,
  v,
  deltax,
  deltay,
  ra,
  dec,
  major,
  minor,
  posangle,
  spectral_index,
  ref_freq,
  name,
};
inline constexpr std::size_t quantity_count = static_cast<std::size_t>(Quantity::name) + 1;

std::string_view to_string(Quantity quantity);

struct Column {
  std::size_t index = 0;  ///< Of its cell in a row.
  double scale = 1;       ///< To Jy, radians or Hz.
  bool unit_stated = false;

  bool operator==(const Column&) const = default;
};

/// The columns of a text table: always a flux, one kind of position, and whole optional groups.
struct TableHeader {
  /// Throws for unknown, repeated, conflicting or missing columns, and for wrong units.
  explicit TableHeader(std::string_view line);

  const std::optional<Column>& operator[](Quantity quantity) const {
    return columns[static_cast<std::size_t>(quantity)];
  }

  std::array<std::optional<Column>, quantity_count> columns = {};
  /// The cells in a full row, and in one that stops once it has its flux and position.
  std::size_t width = 0;
  std::size_t required_width = 0;
  /// Cells that belong to no column, such as a spreadsheet's empty margin.
  std::vector<std::size_t> unnamed;
  Separator separator;
};

/// Whether `word` names a column, with or without a unit, in any letter case.
bool is_column_name(std::string_view word);

/// Whether `word` is a unit that some column takes, with or without brackets.
bool is_unit(std::string_view word);

/// Whether a line holds nothing but blanks, separators and empty quotes.
bool is_empty_row(std::string_view line);

/// The text of a line that is all comment.
std::optional<std::string_view> comment_in(std::string_view line);

/// Whether a comment is a list of column names and nothing else.
bool lists_columns(std::string_view comment);

struct TableTop {
  std::optional<TableHeader> header = {};
  std::size_t lines = 0;  ///< What follows them is a row, a comment or empty.
  /// Without a header: a title or comment that might have been meant to describe the columns.
  std::optional<std::size_t> ignored_line = {};
};

/// Throws rather than skip a line that could be a damaged row or a misspelt header.
TableTop find_header(std::span<const std::string> head);

}  // namespace skymodel::io
