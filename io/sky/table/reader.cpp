// The text table: one component a row, in the columns that its header names.

#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/sky/readers.hpp"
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

/// In radians. The table's rule is that an RA counts hours and a Dec degrees.
double sexagesimal_angle(std::string_view text, Quantity quantity, const Column& column) {
  using enum Sexagesimal::Notation;
  const auto angle = to_sexagesimal(text);
  // Other programs take a dotted RA as degrees, so neither reading is safe.
  if (!angle || angle->notation == (quantity == ra ? dotted : hours)) {
    fail(ErrorKind::input, "{} is {}; it must be a number or {}, with minutes and seconds under 60",
         to_string(quantity), quote(text), quantity == ra ? "hh:mm:ss.s" : "dd:mm:ss.s");
  }
  const bool in_hours = quantity == ra && angle->notation != degrees;
  const double unit = in_hours ? hour : degree;
  if (angle->notation == plain && column.unit_stated && column.scale != unit) {
    fail(ErrorKind::input,
         "{} is {}, which counts {}, but the header gives another unit; remove that unit",
         to_string(quantity), quote(text), in_hours ? "hours" : "degrees");
  }
  if (in_hours && std::abs(angle->value) > 24) {
    fail(ErrorKind::input, "ra is {}, beyond 24 hours; write degrees as a plain number",
         quote(text));
  }
  return angle->value * unit;
}

/// Turns the rows of one table into components.
class RowReader {
 public:
  explicit RowReader(const std::optional<TableHeader>& header)
      : header_(header.value_or(TableHeader(default_columns))), has_header_(header.has_value()) {}

  Component read(const Line& line) {
    line_number_ = line.number;
    split(line.text);
    // With blanks, a row of the wrong length is refused wherever it is.
    if (separator_ != Separator::blanks) lengths_.note(cells_.size(), line.has_ending);
    return {
        .position = position(),
        .flux = {required(flux), given(q).value_or(0), given(u).value_or(0), given(v).value_or(0)},
        .spectrum = spectrum(),
        .shape = shape(),
        .name = std::string(cell(name))};
  }

  /// Catches tables joined end to end, whose later headers would pass for comments.
  void check_comment(std::string_view comment) const {
    if (!lists_columns(comment)) return;
    const TableHeader other(comment);
    if (other.columns == header_.columns) return;
    if (!has_header_ && other.columns == TableHeader("flux deltax deltay").columns) return;
    fail(ErrorKind::input,
         "the comment {} names other columns or units than those in use; give each table its own "
         "file, or remove the comment",
         quote(comment));
  }

  void finish() const { decimal_mark_.require_unambiguous(separator_.value_or(Separator::blanks)); }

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
    if (separator == Separator::tab && (cells_.size() == 1 || cells_.size() > header_.width)) {
      separator = Separator::blanks;
      cells_ = splitter_.split(row, separator);
    }
    check_width(row, separator);
  }

  void check_width(std::string_view row, Separator separator) const {
    const std::size_t width = cells_.size();
    const bool full_or_minimal = width == header_.width || width == header_.required_width;
    if (!has_header_ && !full_or_minimal) {
      fail(ErrorKind::input,
           "{} has {} cell(s), but without a header a row has 3 (flux deltax deltay) or 6 (then "
           "major minor posangle); correct it, or add a header",
           quote(row), width);
    }
    // Blanks cannot show which cell was left out.
    const bool fits = separator == Separator::blanks
                          ? full_or_minimal
                          : width >= header_.required_width && width <= header_.width;
    if (!fits) {
      fail(ErrorKind::input,
           "{} has {} cell(s), but the header has {}; give every column one value, with the same "
           "separator in every row, and quote any cell that holds it",
           quote(row), width, header_.width);
    }
    for (const std::size_t index : header_.unnamed) {
      if (index >= width || cells_[index].empty()) continue;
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
    if (header_[ra]) return {.origin = Direction{required(ra), required(dec), Frame::j2000}};
    return {required(deltax), required(deltay)};
  }

  Spectrum spectrum() {
    const double index = given(spectral_index).value_or(0);
    const auto frequency = given(ref_freq);
    if (index == 0) return {};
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

  TableHeader header_;
  bool has_header_;
  std::optional<Separator> separator_;
  CellSplitter splitter_;
  DecimalMark decimal_mark_;
  std::span<const std::string_view> cells_;
  std::size_t line_number_ = 0;
  RowLengths lengths_;
};

}  // namespace

ModelFile read_table(const ModelRequest& request) {
  ModelFile model;
  const TableTop top = find_header(read_first_lines(request.path));
  if (top.ignored_line) {
    model.warnings.push_back(warning(
        "assumed-columns",
        "line {} is not a header, so the columns were read as flux, deltax and deltay, in Jy and "
        "degrees; add a header to make sure.",
        *top.ignored_line));
  }
  reserve_rows(model, request.path, '#');

  RowReader rows(top.header);
  read_lines(request.path, [&](const Line& line) {
    if (line.number <= top.lines || is_empty_row(line.text)) return;
    if (const auto comment = comment_in(line.text)) return rows.check_comment(*comment);
    add_component(model, rows.read(line), request.options);
  });
  rows.finish();
  return model;
}

}  // namespace skymodel::io
