#include <algorithm>
#include <map>
#include <vector>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/sky/readers.hpp"
#include "io/sky/table/ecsv.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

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
      units += is_usual_unit(word) ? 1 : 0;
      if (bracketed) continue;
      if (is_column_name(word)) {
        ++columns;
        const std::string name = lower_case(word);
        if (words > 0 && (name.starts_with("flux") || name == "i")) flux_not_first = true;
      }
      if (words == 0) value_first = is_value(word);
      values += is_value(word) ? 1 : 0;
      prose += is_prose(word) ? 1 : 0;
      other += is_usual_unit(word) ? 0 : 1;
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
  bool is_complete;          ///< It names a flux and a position.
  bool fits_rows = false;    ///< It does, among as many labels as the first row has cells.
  bool is_indented = false;  ///< By a tab that stands for no column.

  bool is_header() const { return fits_rows || counts.is_header(); }
};

/// "Epoch 2020 05 12" is no row if the next line is a header of another width.
bool is_title_of(const WordCounts& line, std::span<const std::string> below) {
  const auto next = std::ranges::find_if_not(below, is_empty_row);
  if (line.value_first || next == below.end() || comment_in(*next)) return false;
  const WordCounts header(*next);
  return header.is_header() && header.words != line.words;
}

/// An indent of one tab is an unnamed first column only if the row fills it.
void compare_with_row(Candidate& line, std::string_view row) try {
  const bool has_index = line.text.starts_with('\t') && !row.starts_with('\t') &&
                         std::ranges::count(line.text, '\t') == std::ranges::count(row, '\t');
  line.is_indented = !has_index && line.text.starts_with('\t');
  if (!has_index) line.text = trim(line.text);
  const std::size_t width = width_as_header(line.text);
  if (width == 0) return;
  CellSplitter splitter;
  const std::size_t filled = splitter.split(row, separator_of(row)).size();
  line.fits_rows = filled <= width && width <= splitter.full_width();
} catch (const Error&) {
  return;  // The row's fault is reported when it is read.
}

std::vector<Candidate> lines_above_rows(std::span<const std::string> head) {
  std::vector<Candidate> lines;
  std::string_view first_row;
  for (std::size_t index = 0; index < head.size(); ++index) {
    const auto comment = comment_in(head[index]);
    const std::string_view text = comment.value_or(head[index]);
    if (is_empty_row(text)) continue;
    const WordCounts counts(text);
    // Columns of remarks can make a row mostly words.
    const bool follows_header =
        !comment && counts.values >= 3 &&
        std::ranges::any_of(lines, [](const Candidate& it) { return it.is_complete; });
    if ((follows_header || (!comment && counts.is_row())) &&
        !is_title_of(counts, head.subspan(index + 1))) {
      first_row = text;
      break;
    }
    lines.push_back({index + 1, text, comment.has_value(), counts, width_as_header(text) > 0});
  }
  for (Candidate& line : lines) compare_with_row(line, first_row);
  return lines;
}

/// A plain header beats one in a comment, and a faultless one beats prose about the columns. Of
/// equal comments the last wins, since those above it were commented out.
const Candidate* best_header(const std::vector<Candidate>& lines) {
  const auto rank = [](const Candidate& line) {
    const bool faultless = line.counts.columns == line.counts.words && line.counts.words >= 3;
    return (line.is_comment ? 0 : 4) + (faultless ? 2 : line.fits_rows ? 1 : 0);
  };
  const Candidate* best = nullptr;
  for (const Candidate& line : lines) {
    if (!line.is_header()) continue;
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
       "{} gives units, but not one for each column of a header; put them in the header, as in "
       "deltax[arcsec]",
       quote(trim(line.text)));
}

/// From "Jy mas mas" or "units: - mJy deg deg". Empty unless it has one for each column that can
/// have one.
std::map<Quantity, std::string_view> units_in_row(std::string_view text,
                                                  const TableHeader& header) {
  std::vector<std::string_view> words = split_words(text, " \t,;\"|:=");
  std::erase_if(words, [](std::string_view word) {
    return is_one_of(lower_case(word), {"unit", "units", "none", "n/a"}) ||
           word.find_first_not_of("-[]()") == std::string_view::npos;
  });
  std::vector<Quantity> quantities = header.quantities();
  std::erase_if(quantities, [](Quantity it) { return dimension_of(it) == Dimension::none; });
  const auto suits = [](Quantity quantity, std::string_view word) {
    const auto unit = to_unit(word);
    return unit && can_be_in(quantity, *unit);
  };
  std::map<Quantity, std::string_view> units;
  if (!std::ranges::equal(quantities, words, suits)) return units;
  for (std::size_t at = 0; at < words.size(); ++at) units[quantities[at]] = words[at];
  return units;
}

bool apply_unit_row(std::string_view text, TableHeader& header) {
  // Dashes alone say that no column has one, or underline the header.
  if (text.find_first_not_of(" \t,;\"-") == std::string_view::npos) return true;
  if (contradicts_units(text, header)) return false;
  const auto units = units_in_row(text, header);
  for (const auto& [quantity, word] : units) header.state_unit(quantity, word);
  return !units.empty();
}

TableTop top_with_header(const std::vector<Candidate>& lines, const Candidate& line_of_names) {
  TableTop top = {.lines = line_of_names.number, .header_line = line_of_names.number};
  at_line({line_of_names.number, line_of_names.text},
          [&] { top.header.emplace(line_of_names.text); });
  TableHeader& header = top.header.value();
  if (line_of_names.is_indented && header.separator == Separator::tab) {
    header.separator = Separator::blanks;
  }
  for (const Candidate& line : lines) {
    // Further down, it would hide the damaged rows between.
    const bool may_give_units = line.is_comment || &line <= &line_of_names + 1;
    const bool gives_units = may_give_units && apply_unit_row(line.text, header);
    if (line.is_comment) continue;
    if (gives_units) top.lines = std::max(top.lines, line.number);
    if (!gives_units) at_line({line.number, line.text}, [&] { require_no_unit_row(line); });
  }
  return top;
}

TableTop top_without_header(const std::vector<Candidate>& lines) {
  TableTop top;
  for (const Candidate& line : lines) {
    at_line({line.number, line.text}, [&] {
      require_no_unit_row(line);
      if (!line.is_comment) require_title(line);
    });
    const bool could_be_header =
        &line == &lines.back() && line.counts.values == 0 && line.counts.as_wide_as_a_bare_row();
    if (!line.is_comment || line.counts.units > 0 || could_be_header)
      top.ignored_line = line.number;
    top.lines = line.number;
  }
  return top;
}

}  // namespace

bool contradicts_units(std::string_view line, const TableHeader& header) {
  return std::ranges::any_of(units_in_row(line, header), [&](const auto& it) {
    const Column& column = header[it.first].value();
    return column.unit_stated && column.scale != to_unit(it.second).value().scale;
  });
}

bool lists_columns(std::string_view comment) {
  const WordCounts counts(comment);
  return counts.words >= 3 && counts.columns == counts.words;
}

bool has_table_header(const FileHead& head) {
  if (is_ecsv(head.lines)) return true;
  const auto lines = lines_above_rows(head.lines);
  return std::ranges::any_of(lines, [](const Candidate& line) {
    return !trim(line.text).starts_with('!') && (line.is_header() || is_misspelt_header(line));
  });
}

TableTop find_header(std::span<const std::string> head) {
  const auto lines = lines_above_rows(head);
  const Candidate* header = best_header(lines);
  if (header == nullptr) {
    const auto misspelt = std::ranges::find_if(lines, is_misspelt_header);
    if (misspelt != lines.end()) header = &*misspelt;
  }
  return header != nullptr ? top_with_header(lines, *header) : top_without_header(lines);
}

}  // namespace skymodel::io
