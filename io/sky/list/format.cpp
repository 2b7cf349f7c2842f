#include "io/sky/list/format.hpp"

#include <algorithm>
#include <utility>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

// In the order of ListField.
// clang-format off
constexpr auto field_names = std::to_array<std::string_view>({
    "Name", "Type", "Patch", "RefType", "Ra", "Dec", "Rah", "Rad", "Ram", "Ras", "Dech", "Decd",
    "Decm", "Decs", "I", "Q", "U", "V", "SpectralIndex", "LogarithmicSI", "ReferenceFrequency",
    "MajorAxis", "MinorAxis", "Orientation", "OrientationIsAbsolute", "RotationMeasure",
    "PolarizedFraction", "PolarizationAngle", "ReferenceWavelength"});

/// Known, and of no effect on what can be predicted.
constexpr auto ignored_names = std::to_array<std::string_view>({
    "", "dummy", "category", "ishapelet", "qshapelet", "ushapelet", "vshapelet"});

/// From old versions of WSClean, and from OSKAR. They change what a row means, and are not read.
constexpr auto refused_names = std::to_array<std::string_view>({
    "spectralterms", "spectralcurvature", "linewidth", "positionangle", "polarisationangle",
    "polarisedfraction", "stokesi", "stokesq", "stokesu", "stokesv"});
// clang-format on
static_assert(field_names.size() == static_cast<std::size_t>(ListField::other));

bool is_unused(std::string_view value) {
  return value.empty() || value == "[]" || to_value(value) == 0;
}

void require_all_read(const ListRow& row) {
  if (row.unread_value.empty()) return;
  fail(ErrorKind::unsupported,
       "{} is {}, but skymodel does not read that column, and the model would be wrong without "
       "it; give the same in the columns of BBS, such as I, SpectralIndex and Orientation",
       row.unread_column, quote(row.unread_value));
}

bool is_quote(char c) {
  return c == '\'' || c == '"';
}

bool is_in_name(char c) {
  return is_letter(c) || is_digit(c) || c == '_';
}

std::string joined_words(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase(letters, ' ');
  return letters;
}

/// A blank ends a name, unless it is within a known one that is in words, such as "Major Axis".
std::string_view name_at_start(std::string_view names) {
  constexpr std::size_t shortest = std::string_view("Ref Type").size();
  constexpr std::size_t longest = std::string_view("Orientation Is Absolute").size();
  for (std::size_t size = std::min(names.size(), longest); size >= shortest; --size) {
    const bool ends_word = size == names.size() || !is_in_name(names[size]);
    const std::string_view name = names.substr(0, size);
    if (!ends_word || name.ends_with(' ')) continue;
    if (std::ranges::count(field_names, joined_words(name), lower_case) > 0) return name;
  }
  return names.substr(0, std::ranges::find_if_not(names, is_in_name) - names.begin());
}

std::string_view unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && is_quote(value.front()) && value.back() == value.front();
  return quoted ? trim(value.substr(1, value.size() - 2)) : value;
}

/// Where the value that starts `text` ends. Quotes and brackets hide separators.
std::size_t end_of_value(std::string_view text, char separator) {
  char open_quote = 0;
  int depth = 0;
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const char c = text[end];
    if (open_quote != 0) {
      if (c == open_quote) open_quote = 0;
    } else if (is_quote(c)) {
      open_quote = c;
    } else if (c == '[' || c == ']') {
      depth += c == '[' ? 1 : -1;
    } else if (depth == 0 && (c == separator || (separator == ' ' && is_blank(c)))) {
      break;
    }
  }
  if (open_quote != 0 || depth != 0) {
    fail(ErrorKind::input, "{} has an unmatched {}", quote(text), depth != 0 ? "bracket" : "quote");
  }
  return end;
}

/// A spreadsheet pads every line to the width of the widest.
std::string_view without_padding(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t,;") + 1);
}

/// Whether only blanks lie between two of a row's tabs.
bool has_doubled_tab(std::string_view row) {
  for (std::size_t tab = row.find('\t'); tab < row.size(); tab = row.find('\t', tab + 1)) {
    const std::size_t next = row.find_first_not_of(' ', tab + 1);
    if (next < row.size() && row[next] == '\t') return true;
  }
  return false;
}

/// Cuts a row into its values.
class ValueSplitter {
 public:
  explicit ValueSplitter(std::string_view row)
      : row_(row), open_(row.find('[')), close_(row.find(']')) {
    const auto after = [&](std::size_t at, char c) {
      return row.find(c, at + 1) != std::string_view::npos;
    };
    const bool one_pair = open_ < close_ && close_ != std::string_view::npos &&
                          !after(open_, '[') && !after(close_, ']');
    is_usual_ = (one_pair || open_ == close_) && !contains(row, "'") && !contains(row, "\"");
  }

  std::string_view next(char separator) {
    while (at_ < row_.size() && separator == ' ' && is_blank(row_[at_])) ++at_;
    if (at_ <= row_.size()) ++count_;
    if (at_ >= row_.size()) {
      ++at_;
      return {};
    }
    const std::size_t start = at_;
    std::size_t end = 0;
    if (is_usual_ && separator != ' ') {
      end = row_.find(separator, start);
      if (end > open_ && end < close_) end = row_.find(separator, close_);
      end = std::min(end, row_.size());
    } else {
      end = start + end_of_value(row_.substr(start), separator);
    }
    at_ = end + 1;
    return unquoted(trim(row_.substr(start, end - start)));
  }

  /// Of the values so far that were in the row.
  std::size_t count() const { return count_; }

  bool has_more(char separator) const {
    return std::ranges::any_of(row_.substr(std::min(at_, row_.size())),
                               [&](char c) { return c != separator && !is_blank(c); });
  }

 private:
  std::string_view row_;
  std::size_t at_ = 0;
  std::size_t count_ = 0;
  std::size_t open_;
  std::size_t close_;
  /// With no quotes and at most one pair of brackets, a row need not be read byte by byte.
  bool is_usual_ = false;
};

}  // namespace

std::string_view to_string(ListField field) {
  return field_names.at(static_cast<std::size_t>(field));
}

std::optional<std::string_view> format_in(std::string_view line) {
  constexpr std::string_view word = "format";
  line = trim(line);
  if (line.starts_with('#')) {
    line = without_padding(line);
    const std::size_t equals = line.rfind('=');
    if (equals == std::string_view::npos || lower_case(trim(line.substr(equals + 1))) != word) {
      return {};
    }
    return enclosed_by("()", trim(line.substr(1, equals - 1)));
  }
  if (line.size() < word.size() || (line[0] != 'f' && line[0] != 'F')) return {};
  const std::string_view rest = trim(line.substr(word.size()));
  if (!rest.starts_with('=') || lower_case(line.substr(0, word.size())) != word) return {};
  const std::string_view names = trim(rest.substr(1));
  return enclosed_by("()", without_padding(names)).value_or(names);
}

ListFormat::ListFormat(std::string_view names) {
  auto tabs = std::ranges::count(trim(names), '\t');
  for (names = trim(names); !names.empty(); names = trim(names)) {
    Column column = take_column(names);
    if (column.field != ListField::other && has(column.field)) {
      fail(ErrorKind::input, "the format names {} twice", to_string(column.field));
    }
    tabs -= std::ranges::count(column.fallback, '\t');
    columns_.push_back(std::move(column));
  }
  has_tabs_ = tabs > 0 && tabs + 1 == std::ssize(columns_) &&
              std::ranges::count(columns_, ' ', &Column::separator) == std::ssize(columns_);
}

ListFormat::Column ListFormat::take_column(std::string_view& names) {
  const std::string_view name = name_at_start(names);
  names = trim(names.substr(name.size()));
  const std::string lower = joined_words(name);
  if (lower == "spectralindexdegree" || (lower == "spectralindex" && names.starts_with(":0"))) {
    fail(ErrorKind::unsupported,
         "{} belongs to an obsolete format; give SpectralIndex as [a, b, ...]", name);
  }
  const auto* const known = std::ranges::find(field_names, lower, lower_case);
  Column column = {static_cast<ListField>(known - field_names.begin())};
  if (std::ranges::count(refused_names, lower) > 0) column.refused_name = name;
  if (known == field_names.end() && std::ranges::count(ignored_names, lower) == 0) {
    unknown_names_.emplace_back(name);
  }

  if (names.starts_with('=')) {
    names = trim(names.substr(1));
    column.fixed = lower_case(names.substr(0, 5)) == "fixed";
    if (column.fixed) names = trim(names.substr(5));
    const std::size_t close =
        !names.empty() && is_quote(names[0]) ? names.find(names[0], 1) : std::string_view::npos;
    if (close == std::string_view::npos) {
      fail(ErrorKind::input, "the default of {0} must be in quotes, as in {0}='1.4e9'", name);
    }
    column.fallback = trim(names.substr(1, close - 1));
    names = trim(names.substr(close + 1));
  }

  if (names.empty()) {
    if (!columns_.empty()) column.separator = columns_.back().separator;
  } else if (is_in_name(names[0])) {
    column.separator = ' ';
  } else if (names[0] < ' ' || names[0] > '~') {
    fail(ErrorKind::input, "the format is not plain ASCII at {}; type it again", quote(names));
  } else if (is_quote(names[0]) || contains("[]()", names.substr(0, 1))) {
    fail(ErrorKind::input,
         "the format has {} after {}; a quote or a bracket cannot separate values, and a column "
         "takes no unit. Fluxes are in Jy, and an angle has its own, as in 33.16deg",
         quote(names.substr(0, 1)), quote(name));
  } else {
    column.separator = names[0];
    names.remove_prefix(1);
  }
  return column;
}

bool ListFormat::has(ListField field) const {
  return std::ranges::count(columns_, field, &Column::field) > 0;
}

ListRow ListFormat::cut(std::string_view line, bool at_tabs) const {
  ListRow row;
  ValueSplitter values(line);
  for (const Column& column : columns_) {
    const std::string_view value =
        column.fixed ? "" : values.next(at_tabs ? '\t' : column.separator);
    row.set(column.field, value, column.fallback);
    if (!column.refused_name.empty() && row.unread_value.empty() && !is_unused(row[column.field])) {
      row.unread_value = row[column.field];
      row.unread_column = column.refused_name;
    }
  }
  row.cells = values.count();
  row.has_surplus = values.has_more(columns_.empty() ? ',' : columns_.back().separator);
  return row;
}

bool ListFormat::is_sheet_row(const ListRow& row) const {
  using enum ListField;
  if (row.has_surplus) return false;
  // Tabs that only align a row put other values, or none, in these columns.
  const auto is_placed = [&](ListField it) { return !has(it) || to_list_angle(row[it]); };
  if (has(name) && !row.states(name) && !row.states(type) && row.states(patch)) {
    return row.states(ra) ? is_placed(ra) : !contains(row[patch], " ");
  }
  return std::cmp_greater_equal(row.cells, std::ranges::count(columns_, false, &Column::fixed)) &&
         is_placed(ra) && is_placed(dec) && (!has(i) || to_value(row[i]));
}

ListRow ListFormat::split(std::string_view line) const {
  ListRow row = cut(has_tabs_ ? line : trim(line), has_tabs_);
  if (has_tabs_ && !is_sheet_row(row)) {
    row = cut(trim(line), false);
    row.has_doubled_tab = has_doubled_tab(trim(line));
  }
  require_all_read(row);
  return row;
}

}  // namespace skymodel::io
