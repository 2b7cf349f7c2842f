#pragma once

#include <string>
#include <string_view>

// A list that was opened in a spreadsheet, and saved with its cells in quotes.

namespace skymodel::io {

/// Whether this is a format line, with quotes round its first cell.
bool is_quoted_format(std::string_view line);

/// The line as it was before.
std::string without_cell_quotes(std::string_view line);

}  // namespace skymodel::io
