#include "io/model/cells.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "io/model/parse.hpp"

namespace skymodel::io {
namespace {

/// What stands outside quotes and before any comment, with one `"` for each quoted cell.
std::string outline(std::string_view row) {
  std::string result;
  bool quoted = false;
  for (const char c : row) {
    if (!quoted && c == '#' && (result.empty() || is_blank(result.back()))) break;
    if (!quoted) result += c;
    if (c == '"') quoted = !quoted;
  }
  return std::string(trim(result));
}

/// "1,234" could be a thousand and more; "0,234" and "1,23" could not.
bool could_group_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t comma = cell.find(',');
  return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && cell.front() != '0' &&
         std::ranges::all_of(cell.substr(comma + 1), is_digit);
}

}  // namespace

bool has_separator(std::string_view row, Separator separator) {
  return outline(row).find(static_cast<char>(separator)) != std::string::npos;
}

Separator separator_of(std::string_view row) {
  const std::string text = outline(row);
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
  const auto take_plain = [&] {
    std::size_t end = 0;
    // Within a word, as in "knot#2", a # starts no comment.
    const auto at_comment = [&] { return row[end] == '#' && (end == 0 || is_blank(row[end - 1])); };
    while (end < row.size() && !separates(row[end]) && !at_comment()) ++end;
    const std::string_view cell = trim(row.substr(0, end));
    row.remove_prefix(end);
    return cell;
  };

  cells_.clear();
  unquoted_.clear();
  unquoted_.reserve(row.size());  // The cells point into it, so it must not move as it grows.
  for (skip_padding(); !row.empty() && !row.starts_with('#'); skip_padding()) {
    if (row.starts_with('"')) {
      cells_.push_back(take_quoted(row));
      if (const std::string_view stray = take_plain(); !stray.empty()) {
        fail(ErrorKind::input, "{} follows a closing quote; put a separator between them",
             quote(stray));
      }
    } else {
      cells_.push_back(take_plain());
    }
    if (!row.empty() && separates(row.front())) row.remove_prefix(1);
  }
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
    if (row.starts_with('"')) unquoted_ += '"';  // A doubled quote stands for itself.
  }
  return trim(std::string_view(unquoted_).substr(start));
}

std::string_view DecimalMark::to_point(std::string_view cell, std::size_t line) {
  const auto commas = std::ranges::count(cell, ',');
  const auto points = std::ranges::count(cell, '.');
  // With several marks it is a dotted angle or no number at all, which the caller finds out.
  if (commas + points != 1) return cell;

  Example& first = commas == 1 ? comma_ : point_;
  if (first.line == 0) first = {line, std::string(cell)};
  if (point_.line != 0 && comma_.line != 0) {
    fail(ErrorKind::input,
         "{} (line {}) has a comma but {} (line {}) has a point, so one may be grouping thousands; "
         "use one decimal mark and no grouping",
         quote(comma_.cell), comma_.line, quote(point_.cell), point_.line);
  }
  if (points == 1) return cell;

  comma_is_decimal_ = comma_is_decimal_ || !could_group_thousands(cell);
  converted_ = cell;
  std::ranges::replace(converted_, ',', '.');
  return to_number(converted_) || to_sexagesimal(converted_) ? converted_ : cell;
}

void DecimalMark::require_settled(Separator separator) const {
  // Spreadsheets turn to semicolons because the comma is their decimal mark.
  if (comma_.line == 0 || comma_is_decimal_ || separator == Separator::semicolon) return;
  fail(ErrorKind::input,
       "line {}: the comma in {} could be a decimal mark or group thousands; write decimal points "
       "and no grouping",
       comma_.line, quote(comma_.cell));
}

}  // namespace skymodel::io
