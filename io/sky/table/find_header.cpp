#include <algorithm>
#include <vector>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/readers.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view any_separator = " \t,;\"";

bool is_value(std::string_view word) {
  return to_value(word) || to_sexagesimal(word);
}

bool is_prose(std::string_view word) {
  return word.size() > 3 && std::ranges::all_of(word.substr(0, 4), is_letter);
}

/// The words of a line, counted by kind. It is made before the separator is known.
struct WordCounts {
  explicit WordCounts(std::string_view text) {
    const std::string_view uncommented = text.substr(0, text.find(" #"));
    for (const std::string_view word : split_words(uncommented, any_separator)) {
      const bool bracketed = word.starts_with('[') || word.starts_with('(');
      units += is_unit(word) ? 1 : 0;
      if (bracketed) continue;
      if (is_column_name(word)) {
        ++columns;
        const std::string name = lower_case(word);
        if (words > 0 && (name.starts_with("flux") || name == "i")) flux_not_first = true;
      }
      if (words == 0) value_first = is_value(word);
      values += is_value(word) ? 1 : 0;
      prose += is_prose(word) ? 1 : 0;
      other += is_unit(word) ? 0 : 1;
      ++words;
    }
  }

  bool is_row() const { return values >= 2 && 2 * values > words; }
  bool is_header() const { return columns >= 2 && 2 * columns > words; }
  bool is_row_of_units() const { return units >= 2 && other == 0; }
  bool as_wide_as_a_bare_row() const { return words == 3 || words == 6; }

  int words = 0;  ///< Apart from those in brackets.
  int columns = 0;
  int values = 0;
  int prose = 0;
  int units = 0;
  int other = 0;  ///< Words that are not units.
  bool value_first = false;
  bool flux_not_first = false;
};

/// A line above the first that is plainly a row.
struct Candidate {
  std::size_t number;
  std::string_view text;
  bool is_comment;
  WordCounts counts;
};

/// "Epoch 2020 05 12" is no row if the next line is a header of another width.
bool is_title_of(const WordCounts& line, std::span<const std::string> below) {
  const auto next = std::ranges::find_if_not(below, is_empty_row);
  if (line.value_first || next == below.end() || comment_in(*next)) return false;
  const WordCounts header(*next);
  return header.is_header() && header.words != line.words;
}

std::vector<Candidate> lines_above_rows(std::span<const std::string> head) {
  std::vector<Candidate> lines;
  for (std::size_t index = 0; index < head.size(); ++index) {
    const auto comment = comment_in(head[index]);
    const std::string_view text = comment.value_or(head[index]);
    if (is_empty_row(text)) continue;
    const WordCounts counts(text);
    if (!comment && counts.is_row() && !is_title_of(counts, head.subspan(index + 1))) break;
    lines.push_back({index + 1, text, comment.has_value(), counts});
  }
  return lines;
}

/// A plain header beats one in a comment, and a faultless one beats prose about the columns. Of
/// equal comments the last wins, since those above it were commented out.
const Candidate* best_header(const std::vector<Candidate>& lines) {
  const auto rank = [](const Candidate& line) {
    const bool faultless = line.counts.columns == line.counts.words && line.counts.words >= 3;
    return (line.is_comment ? 0 : 2) + (faultless ? 1 : 0);
  };
  const Candidate* best = nullptr;
  for (const Candidate& line : lines) {
    if (!line.counts.is_header()) continue;
    if (best == nullptr || rank(line) > rank(*best) ||
        (rank(line) == rank(*best) && line.is_comment)) {
      best = &line;
    }
  }
  return best;
}

/// Of a table without a header: whether a line tries to be one, as "x y flux" does.
bool is_misspelt_header(const Candidate& line) {
  const WordCounts& counts = line.counts;
  if (counts.values > 0) return false;
  if (line.is_comment) return counts.flux_not_first && counts.as_wide_as_a_bare_row();
  return counts.columns > 0;
}

/// Above bare numbers, nothing marks where the rows start. So a title must look like no row.
void require_title(const Candidate& line) {
  const WordCounts& counts = line.counts;
  const bool is_title = counts.prose > 0 && !counts.value_first &&
                        2 * counts.values < counts.words && counts.units == 0 &&
                        !counts.as_wide_as_a_bare_row();
  if (is_title) return;
  fail(ErrorKind::input,
       "{} could be a damaged row, an unknown header or a title; correct it, or start a title "
       "with #",
       quote(line.text));
}

void require_no_unit_row(const Candidate& line) {
  if (!line.counts.is_row_of_units()) return;
  fail(ErrorKind::input,
       "{} gives units on a line of their own; put them in the header, as in deltax[arcsec]",
       quote(trim(line.text)));
}

}  // namespace

bool is_empty_row(std::string_view line) {
  return line.find_first_not_of(any_separator) == std::string_view::npos;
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

bool lists_columns(std::string_view comment) {
  const WordCounts counts(comment);
  return counts.words >= 3 && counts.columns == counts.words;
}

bool has_table_header(const FileHead& head) {
  const auto lines = lines_above_rows(head.lines);
  return std::ranges::any_of(lines, [](const Candidate& line) {
    return !trim(line.text).starts_with('!') &&
           (line.counts.is_header() || is_misspelt_header(line));
  });
}

TableTop find_header(std::span<const std::string> head) {
  const auto lines = lines_above_rows(head);
  const Candidate* header = best_header(lines);
  if (header == nullptr) {
    const auto misspelt = std::ranges::find_if(lines, is_misspelt_header);
    if (misspelt != lines.end()) header = &*misspelt;
  }

  TableTop top;
  if (header != nullptr) {
    at_numbered("line", header->number, [&] { top.header.emplace(header->text); });
    top.lines = header->number;
  }
  for (const Candidate& line : lines) {
    at_numbered("line", line.number, [&] { require_no_unit_row(line); });
    if (header != nullptr) continue;
    if (!line.is_comment) at_numbered("line", line.number, [&] { require_title(line); });
    const bool could_be_header =
        &line == &lines.back() && line.counts.values == 0 && line.counts.as_wide_as_a_bare_row();
    if (!line.is_comment || line.counts.units > 0 || could_be_header)
      top.ignored_line = line.number;
    top.lines = line.number;
  }
  return top;
}

}  // namespace skymodel::io
