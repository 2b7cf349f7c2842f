#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/sky/table/header.hpp"

// Tells a text table's header from the titles and comments around it.

namespace skymodel::io {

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
