// Source lists from WSClean, and in the format of BBS and makesourcedb.

#include <algorithm>
#include <array>
#include <deque>

#include "core/base/text.hpp"
#include "core/base/threads.hpp"
#include "core/base/units.hpp"
#include "io/sky/list/format.hpp"
#include "io/sky/list/spreadsheet.hpp"
#include "io/sky/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view default_format =
    "Name, Type, Ra, Dec, I, Q, U, V, MajorAxis, MinorAxis, Orientation";

constexpr std::string_view tabs_as_one =
    "with two tabs taken as one, since its cells do not match the format's columns";

/// What a row may do that is read all the same, but may well be a mistake.
enum class RowWarning {
  no_flux,
  surplus,
  no_axes,
  no_type,
  ignored_angle,
  patch_flux,
  doubled_tab,
  odd_major,
  odd_minor,
  odd_orientation,
  odd_frequency
};

// In the order of RowWarning.
constexpr auto warning_texts = std::to_array<std::string_view>({
    "a component has no I, which the format takes as 1 Jy",
    "cells after the last column are ignored; look for a decimal comma, spectral terms without "
    "brackets, or two rows on one line",
    "a GAUSSIAN lacks MajorAxis or MinorAxis, which the format takes as 1 arcsecond",
    "a component has axes but no Type, and is taken as a point",
    "PolarizationAngle is ignored, since Q or U is given",
    "a row has a flux but no Name, so it only declares its patch, and emits nothing",
    "two tabs in a row are taken as one; for an empty cell, give the row a tab for every column",
    "a point's MajorAxis is not a number, and is ignored; are its cells in the right columns?",
    "a point's MinorAxis is not a number, and is ignored; are its cells in the right columns?",
    "a point's Orientation is not a number, and is ignored; are its cells in the right columns?",
    "ReferenceFrequency is not a number, and is ignored; are the cells in the right columns?",
});

struct Occurrences {
  std::size_t rows = 0;
  std::size_t first_line = 0;

  void add(const Occurrences& later) {
    if (rows == 0) first_line = later.first_line;
    rows += later.rows;
  }
};

bool states_non_zero(const ListRow& row, ListField field) {
  return row.states(field) && to_value(row[field]) != 0;
}

bool states_no_number(const ListRow& row, ListField field) {
  return row.states(field) && !to_value(row[field]);
}

bool is_format_line(std::string_view line) {
  return format_in(line) || is_quoted_format(line);
}

/// What the first lines show of the whole file.
struct ListTop {
  std::size_t format_line = 0;  ///< 0 if there is none.
  bool has_quoted_cells = false;
};

ListTop top_of_list(const std::vector<std::string>& head) {
  const auto found = std::ranges::find_if(head, is_format_line);
  if (found == head.end()) return {};
  return {static_cast<std::size_t>(found - head.begin()) + 1, is_quoted_format(*found)};
}

/// Every row has a position, and so two numbers or angles.
bool is_list_title(std::string_view line) {
  const auto is_angle = [](std::string_view word) { return to_list_angle(word).has_value(); };
  return std::ranges::count_if(split_words(line, any_separator), is_angle) < 2;
}

void warn_of_units(const std::vector<std::string>& head, Warnings& warnings) {
  UnitRemarks remarks([](const Unit& unit) {
    return unit.scale != 1 && unit.scale != degree && unit.scale != hour && unit.scale != arcsecond;
  });
  // Further down, comments are about single sources.
  for (std::size_t index = 0; index < head.size(); ++index) {
    if (is_format_line(head[index])) continue;
    if (!comment_in(head[index]) && !is_list_title(head[index])) break;
    remarks.read(index + 1, head[index]);
  }
  remarks.warn("a list is always in Jy and Hz, with its axes in arcseconds", warnings);
}

class ListReader {
 public:
  ListReader(const ModelOptions& options, ListTop top) : options_(options), top_(top) {}

  bool has_format() const { return format_.has_value(); }
  ModelFile& model() { return model_; }

  /// Reads later lines, which end in LF, into a reader of their own. Any thread may call this.
  std::unique_ptr<ListReader> read_chunk(std::string_view text, std::size_t first_line) const {
    auto other = std::make_unique<ListReader>(options_, top_);
    other->set_format(names_);
    other->assumed_format_ = assumed_format_;
    for (std::size_t number = first_line; !text.empty(); ++number) {
      const std::size_t length = text.find('\n');
      other->read({number, text.substr(0, length)});
      text.remove_prefix(length + 1);
    }
    return other;
  }

  void append(ListReader& other) {
    auto& components = model_.sky.components;
    require_room_for(components.size() + other.model_.sky.components.size());
    std::ranges::move(other.model_.sky.components, std::back_inserter(components));
    model_.components_left_out += other.model_.components_left_out;
    model_.flux_left_out += other.model_.flux_left_out;
    for (std::size_t index = 0; index < occurrences_.size(); ++index) {
      occurrences_[index].add(other.occurrences_[index]);
    }
    point_lengths_.note(other.point_lengths_);
    gaussian_lengths_.note(other.gaussian_lengths_);
  }

  void read(const Line& line) {
    at_line(line, [&] {
      if (line.number < top_.format_line && is_list_title(line.text)) return;
      if (!top_.has_quoted_cells) return interpret(line);
      interpret({line.number, without_cell_quotes(line.text), line.has_ending});
    });
  }

  void finish() {
    for (std::size_t index = 0; index < occurrences_.size(); ++index) {
      const auto [rows, first_line] = occurrences_[index];
      if (rows == 0) continue;
      model_.warnings.push_back(warning("odd-row", "line {}{}: {}", first_line,
                                        rows > 1 ? fmt::format(" and {} more", rows - 1) : "",
                                        warning_texts[index]));
    }
  }

 private:
  void interpret(const Line& line) {
    if (const auto names = format_in(line.text)) return set_format(*names);
    if (const std::string_view text = trim(line.text); text.empty() || text[0] == '#') return;
    if (!format_) {
      assumed_format_ = true;
      model_.warnings.push_back(warning("assumed-columns",
                                        "it has no format line, so its columns are taken as {}",
                                        default_format));
      set_format(default_format);
    }
    if (!assumed_format_) return read_row(line);
    at_place("with no format line above it", [&] { read_row(line); });
  }

  void read_row(const Line& line) {
    using enum ListField;
    const ListRow row = format_->split(line.text);
    const auto warn_if = [&](bool condition, RowWarning warning) {
      if (condition) occurrences_[static_cast<std::size_t>(warning)].add({1, line.number});
    };
    warn_if(row.has_surplus, RowWarning::surplus);
    if (row.states_nothing()) return;
    warn_if(row.has_doubled_tab, RowWarning::doubled_tab);
    if (row[name].empty() && format_->has(name)) {
      const bool declares_patch = !row[patch].empty() && !(row.states(type) && row.states(i));
      if (declares_patch) return warn_if(states_non_zero(row, i), RowWarning::patch_flux);
      fail(ErrorKind::input, "the row has no Name, and only one that declares a Patch may lack it");
    }
    const auto read = [&] { return component_in(row); };
    Component component = row.has_doubled_tab ? at_place(std::string(tabs_as_one), read) : read();
    const bool gaussian = component.shape.kind == ShapeKind::gaussian;
    (gaussian ? gaussian_lengths_ : point_lengths_).note(row.cells, line.has_ending);
    warn_if(gaussian && (row[major_axis].empty() || row[minor_axis].empty()), RowWarning::no_axes);
    warn_if(row[i].empty(), RowWarning::no_flux);
    // Where these count, they have been read as numbers by now.
    warn_if(!gaussian && states_no_number(row, major_axis), RowWarning::odd_major);
    warn_if(!gaussian && states_no_number(row, minor_axis), RowWarning::odd_minor);
    warn_if(!gaussian && states_no_number(row, orientation), RowWarning::odd_orientation);
    warn_if(component.spectrum.terms.empty() && states_no_number(row, reference_frequency),
            RowWarning::odd_frequency);
    warn_if(row[type].empty() && states_non_zero(row, major_axis), RowWarning::no_type);
    warn_if(states_non_zero(row, polarization_angle) &&
                (states_non_zero(row, q) || states_non_zero(row, u)),
            RowWarning::ignored_angle);
    add_component(model_, std::move(component), options_);
  }

  void set_format(std::string_view names) {
    if (format_) {
      if (ListFormat(names) == *format_) return;
      fail(ErrorKind::input,
           "this format line differs from the one in force, as when lists are joined; keep them "
           "apart, since several models add up");
    }
    format_.emplace(names);
    names_ = names;
    for (const std::string& unknown : format_->unknown_names()) {
      model_.warnings.push_back(
          warning("ignored-column", "its column {} is unknown, and is ignored", quote(unknown)));
    }
  }

  ModelFile model_;
  const ModelOptions& options_;
  ListTop top_;
  std::optional<ListFormat> format_;
  std::string names_;
  bool assumed_format_ = false;
  std::array<Occurrences, warning_texts.size()> occurrences_ = {};
  // Points often stop before the columns of a shape.
  RowLengths point_lengths_;
  RowLengths gaussian_lengths_;
};

}  // namespace

bool has_format_line(const FileHead& head) {
  return std::ranges::any_of(head.lines, is_format_line);
}

ModelFile read_list(const ModelRequest& request) {
  const std::vector<std::string> head = read_first_lines(request.path);
  ListReader reader(request.options, top_of_list(head));
  reserve_rows(reader.model(), request.path, '#');
  LineReader lines(request.path);
  auto line = lines.next();
  for (; line && (request.threads == 1 || !reader.has_format()); line = lines.next()) {
    reader.read(*line);
  }

  // Once the format is known, rows are independent. Chunks join in order, so the first error wins.
  constexpr std::size_t chunk_bytes = 256 << 10;
  std::deque<std::future<std::unique_ptr<ListReader>>> chunks;
  const auto has_whole_line = [&] { return line && line->has_ending; };
  while (has_whole_line() || !chunks.empty()) {
    if (!has_whole_line() || std::ssize(chunks) > request.threads) {
      reader.append(*chunks.front().get());
      chunks.pop_front();
      continue;
    }
    const std::size_t first = line->number;
    std::string text;
    for (; has_whole_line() && text.size() < chunk_bytes; line = lines.next()) {
      text.append(line->text) += '\n';
    }
    chunks.push_back(in_background(
        [&reader, first, chunk = std::move(text)] { return reader.read_chunk(chunk, first); }));
  }
  // A last line without an ending is judged against all the others.
  if (line) reader.read(*line);
  reader.finish();
  warn_of_units(head, reader.model().warnings);
  warn_if_beam_corrected(request.path, reader.model().warnings);
  if (request.path.extension() == ".osm" && request.options.format.empty()) {
    reader.model().warnings.push_back(
        warning("assumed-format",
                "despite its name it was read as a BBS list, whose polarisation angles are in "
                "radians; if it is OSKAR's, give --model-format oskar"));
  }
  return std::move(reader.model());
}

}  // namespace skymodel::io
