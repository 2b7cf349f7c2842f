#include "io/text/cells.hpp"

#include <algorithm>
#include <array>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// What is outside quotes and before any comment, with one `"` for each quoted cell.
std::string unquoted_part(std::string_view row) {
  std::string result;
  bool quoted = false;
  for (; !row.empty(); row.remove_prefix(1)) {
    const char c = row.front();
    if (!quoted && starts_with_comment(row) && (result.empty() || is_blank(result.back()))) break;
    if (!quoted) result += c;
    if (c == '"') quoted = !quoted;
  }
  return std::string(trim(result));
}

/// "1,234" could be a thousand and more; "0,234" and "1,23" could not.
bool could_group_thousands(std::string_view cell) {
  take_sign(cell);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell.front() != '0' &&
         std::ranges::all_of(cell.substr(comma + 1), is_digit);
}

}  // namespace

bool starts_with_comment(std::string_view text) {
  constexpr auto error_values = std::to_array<std::string_view>(
      {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"});
  return text.starts_with('#') && std::ranges::none_of(error_values, [&](std::string_view value) {
           return text.starts_with(value);
         });
}

std::optional<std::string_view> comment_in(std::string_view line) {
  line = trim(line);
  if (line.starts_with("\"#")) {
    // A spreadsheet quotes a comment. With more cells beside it, it is a name such as "#1".
    const std::size_t close = std::min(line.find('"', 1), line.size());
    if (!is_empty_row(line.substr(close))) return {};
    line = line.substr(1, close - 1);
  }
  if (!starts_with_comment(line)) return {};
  line = trim(line.substr(std::min(line.find_first_not_of('#'), line.size())));
  if (lower_case(line).starts_with("columns:")) line = trim(line.substr(line.find(':') + 1));
  return line;
}

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(any_separator) == std::string_view::npos;
}

bool has_separator(std::string_view row, Separator separator) {
  return unquoted_part(row).find(static_cast<char>(separator)) != std::string::npos;
}

Separator separator_of(std::string_view row) {
  const std::string text = unquoted_part(row);
  if (contains(text, ";")) return Separator::semicolon;
  // A tab beside a comma only aligns the cells.
  if (contains(text, "\t") && !contains(text, ",\t") && !contains(text, "\t,")) {
    return Separator::tab;
  }
  return contains(text, ",") ? Separator::comma : Separator::blanks;
}

const std::vector<std::string_view>& CellSplitter::split(std::string_view row,
                                                         Separator separator) {
  const auto separates = [separator](char c) {
    return separator == Separator::blanks ? is_blank(c) : c == static_cast<char>(separator);
  };
  const auto skip_padding = [&] {
    const bool keep_tabs = separator == Separator::tab;
    while (row.starts_with(' ') || (!keep_tabs && row.starts_with('\t'))) row.remove_prefix(1);
  };
  // Where a cell may hold blanks, "knot #2" is a name, and must not hide the cells after it.
  const auto comment_at = [&](std::size_t at) {
    if (row[at] != '#' || (at > 0 && !is_blank(row[at - 1]))) return false;
    if (separator == Separator::blanks) return starts_with_comment(row.substr(at));
    return row.substr(at) == "#" || row[at + 1] == ' ';
  };
  const auto take_plain = [&] {
    std::size_t end = 0;
    while (end < row.size() && !separates(row[end]) && !comment_at(end)) ++end;
    const std::string_view cell = trim(row.substr(0, end));
    row.remove_prefix(end);
    return cell;
  };

  cells_.clear();
  unquoted_.clear();
  unquoted_.reserve(row.size());  // The cells point into it, so it must not move as it grows.
  bool separated = false;
  for (skip_padding(); !row.empty() && !comment_at(0); skip_padding()) {
    if (row.starts_with('"')) {
      cells_.push_back(take_quoted(row));
      if (const std::string_view stray = take_plain(); !stray.empty()) {
        fail(ErrorKind::input, "{} follows a closing quote; put a separator between them",
             quote(stray));
      }
    } else {
      cells_.push_back(take_plain());
    }
    separated = !row.empty() && separates(row.front());
    if (separated) row.remove_prefix(1);
  }
  full_width_ = cells_.size() + (separated && separator != Separator::blanks ? 1 : 0);
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return cells_;
}

std::string_view CellSplitter::take_quoted(std::string_view& row) {
  const std::size_t start = unquoted_.size();
  while (row.starts_with('"')) {
    const std::size_t close = row.find('"', 1);
    if (close == std::string_view::npos) {
      fail(ErrorKind::input, "the quote that opens {} never closes; keep a cell on one line",
           quote(row.substr(1)));
    }
    unquoted_ += row.substr(1, close - 1);
    row.remove_prefix(close + 1);
    if (row.starts_with('"')) unquoted_ += '"';  // A doubled quote is one quote.
  }
  return trim(std::string_view(unquoted_).substr(start));
}

std::string_view DecimalMark::to_point(std::string_view cell, std::size_t line) {
  const bool has_comma = contains(cell, ",");
  if (!has_comma && point_.line != 0) return cell;
  converted_ = cell;
  std::ranges::replace(converted_, ',', '.');
  // A spreadsheet keeps 12:30:45.6 as text, so its mark says nothing about the numbers'.
  if (!to_number(converted_)) return to_sexagesimal(converted_) ? converted_ : cell;

  if (has_comma && comma_.line == 0) comma_ = {line, std::string(cell)};
  if (contains(cell, ".")) point_ = {line, std::string(cell)};
  if (has_comma && !could_group_thousands(cell)) comma_is_decimal_ = true;
  if (point_.line != 0 && comma_.line != 0) {
    fail(ErrorKind::input,
         "{} (line {}) has a comma but {} (line {}) has a point, so one may be grouping thousands; "
         "use one decimal mark and no grouping",
         quote(comma_.cell), comma_.line, quote(point_.cell), point_.line);
  }
  return converted_;
}

void DecimalMark::require_unambiguous(Separator separator) const {
  // Spreadsheets turn to semicolons because the comma is their decimal mark.
  if (comma_.line == 0 || comma_is_decimal_ || separator == Separator::semicolon) return;
  fail(ErrorKind::input,
       "line {}: the comma in {} could be a decimal mark or group thousands; write decimal points "
       "and no grouping",
       comma_.line, quote(comma_.cell));
}

}  // namespace skymodel::io
