// ECSV, CSV and columns of text, as a Catalogue.

#include "core/base/text.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "io/sky/catalogue/catalogue.hpp"
#include "io/sky/frames.hpp"
#include "io/sky/table/ecsv.hpp"
#include "io/text/cells.hpp"
#include "io/text/line_reader.hpp"
#include "io/text/parse.hpp"
#include "io/text/unit_names.hpp"

namespace skymodel::io {
namespace {

/// A name may have its unit after it, in brackets.
std::vector<CatalogueColumn> columns_named_in(std::string_view line, Separator separator) {
  std::vector<CatalogueColumn> columns;
  CellSplitter splitter;
  for (const std::string_view cell : splitter.split(line, separator)) {
    const std::size_t bracket = std::min(cell.find_first_of("[("), cell.size());
    const std::string_view rest = cell.substr(bracket);
    const auto unit = rest.starts_with('[') ? enclosed_by("[]", rest) : enclosed_by("()", rest);
    if (!unit || bracket > 0 || columns.empty())
      columns.push_back({std::string(unit ? trim(cell.substr(0, bracket)) : cell)});
    if (unit) columns.back().unit = *unit;
  }
  return columns;
}

/// Takes the units from a line such as VizieR puts under the names. False for a row.
bool take_unit_line(std::string_view line, Separator separator, Catalogue& table) {
  CellSplitter splitter;
  const auto& cells = splitter.split(line, separator);
  const auto is_dashes = [](std::string_view it) {
    return it.find_first_not_of('-') == std::string_view::npos;
  };
  if (std::ranges::all_of(cells, is_dashes)) return true;
  if (cells.size() > table.columns.size() || std::ranges::none_of(cells, is_usual_unit) ||
      std::ranges::any_of(cells, [](std::string_view it) { return to_value(it).has_value(); }))
    return false;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (!is_dashes(cells[index])) table.columns[index].unit = cells[index];
  }
  return true;
}

/// PyBDSF's.
void take_remark(std::string_view comment, Catalogue& table) {
  const auto words =
      split_words(comment.substr(std::min(comment.rfind(':'), comment.size())), " \t:,;");
  if (comment.starts_with("Reference frequency") && words.size() == 2 && words[1] == "Hz")
    table.frequency = to_number(words[0]);
  if (!comment.starts_with("Equinox") || words.size() != 1) return;
  for (CatalogueColumn& column : table.columns) column.equinox = to_equinox(words[0]);
}

/// Where the rows are, and how they are cut.
struct TextRows {
  void operator()(std::span<const WantedColumn> wanted, const Catalogue::TakeRow& take) const {
    CellSplitter splitter;
    DecimalMark mark;
    std::optional<Separator> used;
    std::vector<Cell> row(wanted.size());
    read_lines(path, [&](const Line& line) {
      if (line.number <= top_lines || is_empty_row(line.text) || comment_in(line.text)) return;
      if (!used)
        used = has_separator(line.text, separator) || separator == Separator::blanks
                   ? separator
                   : separator_of(line.text);
      const auto* cells = &splitter.split(line.text, *used);
      // Tabs may only align the cells.
      if (!fits(splitter, cells->size()) && used == Separator::tab)
        cells = &splitter.split(line.text, Separator::blanks);
      if (!fits(splitter, cells->size())) {
        fail(ErrorKind::input,
             "the row has {} cells, but the header has {}; give every column one value, and quote "
             "any that holds the separator",
             cells->size(), width);
      }
      std::ranges::transform(wanted, row.begin(), [&](const WantedColumn& it) {
        const std::string_view text = it.index < cells->size() ? (*cells)[it.index] : "";
        const auto number = it.as_text ? std::nullopt : to_value(mark.to_point(text, line.number));
        return number ? Cell{*number} : Cell::from_text(text, it.as_text);
      });
      take(row);
    });
    mark.require_unambiguous(used.value_or(separator));
  }

  bool fits(const CellSplitter& splitter, std::size_t filled) const {
    return filled <= width && splitter.full_width() >= width;
  }

  std::filesystem::path path;
  std::size_t top_lines;
  Separator separator;
  std::size_t width;
};

Catalogue ecsv_catalogue(const std::filesystem::path& path) {
  const EcsvHeader header = read_ecsv(path);
  Catalogue table = {
      .read = [=](std::span<const WantedColumn> wanted, const Catalogue::TakeRow& take) {
        for (const WantedColumn& column : wanted)
          header.require_no_mask(header.names[column.index]);
        TextRows{path, header.line, header.separator, header.names.size()}(wanted, take);
      }};
  for (const std::string& name : header.names) {
    const auto [frame, equinox] = header.frame_of(name);
    table.columns.push_back({name, header.unit_of(name), frame, equinox});
  }
  return table;
}

}  // namespace

std::optional<Catalogue> open_text_catalogue(
    const std::filesystem::path& path, std::span<const std::string> head,
    const std::function<bool(const Catalogue&)>& is_header) {
  if (is_ecsv(head)) {
    Catalogue table = ecsv_catalogue(path);
    return is_header(table) ? std::optional(std::move(table)) : std::nullopt;
  }
  for (std::size_t index = 0; index < head.size(); ++index) {
    const std::string_view line = comment_in(head[index]).value_or(head[index]);
    const Separator separator =
        contains(trim(line), "\t\t") ? Separator::blanks : separator_of(line);
    Catalogue table;
    try {
      table.columns = columns_named_in(line, separator);
    } catch (const Error&) {
      continue;  // Prose may leave a quote open.
    }
    const auto is_number = [](const CatalogueColumn& it) { return to_number(it.name).has_value(); };
    const auto numbers = static_cast<std::size_t>(std::ranges::count_if(table.columns, is_number));
    if (table.columns.size() < 3 || 2 * numbers >= table.columns.size() || !is_header(table))
      continue;
    for (const std::string& above : head.first(index))
      take_remark(comment_in(above).value_or(""), table);
    std::size_t top = index + 1;
    while (top < head.size() &&
           (comment_in(head[top]) || take_unit_line(head[top], separator, table)))
      ++top;
    table.read = TextRows{path, top, separator, table.columns.size()};
    return table;
  }
  return {};
}

}  // namespace skymodel::io
