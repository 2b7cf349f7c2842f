// The text table: one component a row, in the columns that its header names.

#include <algorithm>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/readers.hpp"
#include "io/sky/table/ecsv.hpp"
#include "io/sky/table/header.hpp"
#include "io/text/cells.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

using enum Quantity;

constexpr std::string_view default_columns = "flux deltax deltay major minor posangle";

[[noreturn]] void refuse_empty(Quantity quantity, std::string_view needed_by) {
  fail(ErrorKind::input, "{} is empty, but {} needs it; fill it in", to_string(quantity),
       needed_by);
}

std::string_view remark_after(std::string_view line) {
  return line.substr(std::min(line.find('#'), line.size()));
}

/// Whether the last row looks like a spreadsheet's sum of those above it.
bool ends_in_total(std::span<const Component> rows) {
  if (rows.size() < 3) return false;
  const auto is_sum_of = [&](auto value) {
    double sum = 0;
    for (const Component& row : rows.first(rows.size() - 1)) sum += value(row);
    return std::abs(sum - value(rows.back())) < 1e-3 * std::abs(sum);
  };
  const auto east = [](const Component& it) {
    return it.position.l + it.position.origin.value_or(Direction{}).ra;
  };
  const auto north = [](const Component& it) {
    return it.position.m + it.position.origin.value_or(Direction{}).dec;
  };
  return is_sum_of([](const Component& it) { return it.flux.i; }) &&
         (is_one_of(lower_case(rows.back().name), {"total", "totals", "sum"}) ||
          (is_sum_of(east) && is_sum_of(north)));
}

/// Turns the rows of one table into components.
class RowReader {
 public:
  RowReader(const TableTop& top, const ModelOptions& options)
      : top_(top), options_(options), header_(top.header.value_or(TableHeader(default_columns))) {
    if (header_[spectral_index] && !header_[ref_freq] && !options.ref_freq) {
      fail(ErrorKind::input,
           "line {}: the column spectral_index needs a column ref_freq; add it, or give --ref-freq",
           top.header_line);
    }
    if (top.is_ecsv) separator_ = header_.separator;
  }

  Component read(const Line& line) {
    line_number_ = line.number;
    split(line.text);
    // With blanks, a row of the wrong length is refused wherever it is.
    if (separator_ != Separator::blanks) {
      lengths_.note(line.has_ending ? cells_.size() : splitter_.full_width(), line.has_ending);
    }
    return {
        .position = position(),
        .flux = {required(flux), given(q).value_or(0), given(u).value_or(0), given(v).value_or(0)},
        .spectrum = spectrum(),
        .shape = shape(),
        .name = std::string(cell(name))};
  }

  /// Catches tables joined end to end, whose later headers would pass for comments.
  bool repeats_header(std::string_view comment) const {
    const bool as_wide = !header_.unknown.empty() && width_as_header(comment) == header_.width;
    if (!as_wide && !lists_columns(comment)) return false;
    const TableHeader other(comment);
    if (other.columns == header_.columns) return true;
    if (!top_.header && other.columns == TableHeader("flux deltax deltay").columns) return true;
    fail(ErrorKind::input,
         "the comment {} names other columns or units than those in use; give each table its own "
         "file, or remove the comment",
         quote(comment));
  }

  /// Whether a column that states no unit could have been meant to be in this one.
  bool may_need(const Unit& unit) const {
    const std::vector<Quantity> quantities = header_.quantities();
    const auto is_in_unit = [&](Quantity it) { return header_[it].value().scale == unit.scale; };
    const bool is_stated = std::ranges::any_of(quantities, is_in_unit);
    return std::ranges::any_of(quantities, [&](Quantity it) {
      // Beside sizes in arcseconds, these are in degrees as a rule.
      if (is_stated && (it == ra || it == dec || it == posangle)) return false;
      return can_be_in(it, unit) && !header_[it].value().unit_stated && !is_in_unit(it);
    });
  }

  void finish(Warnings& warnings) const {
    decimal_mark_.require_unambiguous(separator_.value_or(Separator::blanks));
    if (!header_.unknown.empty()) {
      warnings.push_back(warning("ignored-column", "{}, and ignored", header_.unknown_text()));
    }
    if (has_index_) {
      warnings.push_back(warning("ignored-column", "its first column has no name, and is ignored"));
    }
  }

 private:
  /// The header's separator need not be the rows': numpy.savetxt takes the two separately.
  Separator choose_separator(std::string_view first_row) const {
    const Separator stated = header_.separator;
    if (stated == Separator::tab && !has_separator(first_row, Separator::comma)) return stated;
    if (stated != Separator::blanks && has_separator(first_row, stated)) return stated;
    const Separator found = separator_of(first_row);
    return found == Separator::tab ? Separator::blanks : found;
  }

  void split(std::string_view row) {
    if (!separator_) separator_ = choose_separator(row);
    Separator separator = *separator_;
    cells_ = splitter_.split(row, separator);
    // Tabs that don't give one cell a column were typed to align the row, like blanks.
    if (separator == Separator::tab && !top_.is_ecsv &&
        (cells_.size() == 1 || cells_.size() > header_.width)) {
      separator = Separator::blanks;
      cells_ = splitter_.split(row, separator);
    }
    check_width(row, separator);
    check_unnamed();
  }

  void check_width(std::string_view row, Separator separator) const {
    const std::size_t width = cells_.size();
    const bool full = width <= header_.width && splitter_.full_width() >= header_.width;
    // Unknown labels with no cells under them may be a remark, such as "in mas".
    const bool minimal = width == header_.required_width && header_.unknown.empty();
    if (!top_.header && width != header_.width && !minimal) {
      fail(ErrorKind::input,
           "{} has {} cell(s), but without a header a row has 3 (flux deltax deltay) or 6 (then "
           "major minor posangle); correct it, or add a header",
           quote(row), width);
    }
    // Blanks cannot show which cell was left out.
    const bool may_stop = separator == Separator::blanks
                              ? minimal
                              : width >= header_.required_width && width <= header_.width;
    if (!full && (top_.is_ecsv || !may_stop)) {
      fail(ErrorKind::input,
           "{} has {} cell(s), but the header has {}; give every column one value, with the same "
           "separator in every row, and quote any cell that holds it",
           quote(row), width, header_.width);
    }
  }

  void check_unnamed() {
    for (const std::size_t index : header_.unnamed) {
      if (index >= cells_.size() || cells_[index].empty()) continue;
      // pandas and R write a count or a name there. Any other number is from a shifted row.
      const double count = to_number(cells_[index]).value_or(0);
      if (index == 0 && count == std::floor(count)) {
        has_index_ = true;
        continue;
      }
      fail(ErrorKind::input, "{} is in column {}, which has no name; name the column or remove it",
           quote(cells_[index]), index + 1);
    }
  }

  std::string_view cell(Quantity quantity) const {
    const auto& column = header_[quantity];
    return column && column->index < cells_.size() ? cells_[column->index] : std::string_view();
  }

  /// In Jy, radians or Hz. Empty if the cell is.
  std::optional<double> given(Quantity quantity) {
    const auto& column = header_[quantity];
    if (!column || cell(quantity).empty()) return {};
    const std::string_view text = decimal_mark_.to_point(cell(quantity), line_number_);
    if (quantity != ra && quantity != dec) {
      return parse_value(text, to_string(quantity)) * column->scale;
    }
    const auto number = to_value(text);
    return number ? *number * column->scale : sexagesimal_angle(text, quantity, *column);
  }

  double required(Quantity quantity) {
    if (const auto value = given(quantity)) return *value;
    refuse_empty(quantity, "every row");
  }

  Position position() {
    if (header_[ra]) return {.origin = Direction{required(ra), required(dec), top_.frame}};
    return {required(deltax), required(deltay)};
  }

  Spectrum spectrum() {
    const double index = given(spectral_index).value_or(options_.default_index.value_or(0));
    auto frequency = given(ref_freq);
    if (index == 0) return {};
    if (!frequency && (options_.ref_freq || !header_[ref_freq]))
      frequency = reference_frequency(0, options_, "a spectral index");
    if (!frequency) refuse_empty(ref_freq, "a spectral index");
    return {SpectralLaw::logarithmic, *frequency, {index}};
  }

  Shape shape() {
    const auto length = given(major);
    const auto width = given(minor);
    const auto angle = given(posangle);
    if (length.value_or(0) == 0 && width.value_or(0) == 0) return {};
    if (!length || !width) refuse_empty(length ? minor : major, "a Gaussian");
    if (!angle && *length != *width) refuse_empty(posangle, "an elliptical Gaussian");
    return {ShapeKind::gaussian, *length, *width, angle.value_or(0)};
  }

  const TableTop& top_;
  const ModelOptions& options_;
  TableHeader header_;
  bool has_index_ = false;
  std::optional<Separator> separator_;
  CellSplitter splitter_;
  DecimalMark decimal_mark_;
  std::span<const std::string_view> cells_;
  std::size_t line_number_ = 0;
  RowLengths lengths_;
};

}  // namespace

void warn_of_total_row(ModelFile& model) {
  if (!ends_in_total(model.sky.components)) return;
  model.warnings.push_back(warning(
      "odd-row", "its last row is read as a component, but seems to be the total of the others"));
}

ModelFile read_table(const ModelRequest& request) {
  ModelFile model;
  const std::vector<std::string> head = read_first_lines(request.path);
  const TableTop top = is_ecsv(head) ? read_ecsv_header(request.path) : find_header(head);
  model.warnings = top.warnings;
  if (top.ignored_line) {
    model.warnings.push_back(warning(
        "assumed-columns",
        "line {} is not a header, so the columns were read as flux, deltax and deltay, in Jy and "
        "degrees; add a header to make sure.",
        *top.ignored_line));
  }
  reserve_rows(model, request.path, '#');

  RowReader rows(top, request.options);
  UnitRemarks remarks([&](const Unit& unit) { return rows.may_need(unit); });
  std::size_t other_units = 0;
  read_lines(request.path, [&](const Line& line) {
    if (is_empty_row(line.text)) return;
    const auto comment = comment_in(line.text);
    if (comment && other_units == 0 && top.header && contradicts_units(*comment, *top.header)) {
      other_units = line.number;
    }
    if (line.number == top.header_line) {
      return remarks.read(line.number, remark_after(comment.value_or(line.text)));
    }
    if (line.number <= top.lines) return remarks.read(line.number, line.text);
    if (comment) {
      if (!rows.repeats_header(*comment)) remarks.read(line.number, *comment);
      return;
    }
    add_component(model, rows.read(line), request.options);
    if (contains(line.text, "#")) remarks.read(line.number, remark_after(line.text));
  });
  rows.finish(model.warnings);
  if (other_units != 0) {
    model.warnings.push_back(warning(
        "ignored-unit",
        "line {} gives other units than the header or an earlier line, and is not applied; remove "
        "the wrong ones",
        other_units));
  }
  warn_of_total_row(model);
  if (!top.ignored_line) remarks.warn("give units in the header, as in flux[mJy]", model.warnings);
  return model;
}

}  // namespace skymodel::io
