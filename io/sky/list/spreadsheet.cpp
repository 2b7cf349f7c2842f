#include "io/sky/list/spreadsheet.hpp"

#include "io/sky/list/format.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {

bool is_quoted_format(std::string_view line) {
  if (!line.starts_with('"')) return false;
  std::string bare(line);
  std::erase(bare, '"');
  return format_in(bare).has_value();
}

std::string without_cell_quotes(std::string_view line) {
  if (starts_with_comment(trim(line))) return std::string(line);
  const Separator separator = separator_of(line);
  CellSplitter splitter;
  const auto& cells = splitter.split(line, separator);
  // A spreadsheet that expects semicolons takes a whole line for one cell.
  if (cells.size() == 1) return std::string(cells[0]);
  std::string result;
  for (std::size_t index = 0; index < splitter.full_width(); ++index) {
    const std::string_view cell = index < cells.size() ? cells[index] : "";
    const bool is_text =
        !contains(cell, "[") && !contains(cell, "=") && (index > 0 || !cell.starts_with('#'));
    const bool needs_quotes = is_text && cell.find_first_of(",;\t'") != std::string_view::npos;
    const std::string_view mark = needs_quotes && !enclosed_by("''", cell) ? "\"" : "";
    result.append(index > 0 ? "," : "").append(mark).append(cell).append(mark);
  }
  return result;
}

}  // namespace skymodel::io
