#include "io/sky/table/header.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

struct Definition {
  std::string_view name;
  Dimension dimension;
  /// Names in words, as run_together() gives them.
  std::array<std::string_view, 3> in_words = {};
};

/// In the order of Quantity.
constexpr std::array<Definition, quantity_count> definitions{{
    {"flux", Dimension::flux, {"i", "stokesi", "fluxdensity"}},
    {"q", Dimension::flux, {"stokesq"}},
    {"u", Dimension::flux, {"stokesu"}},
    {"v", Dimension::flux, {"stokesv"}},
    {"deltax", Dimension::angle},
    {"deltay", Dimension::angle},
    {"ra", Dimension::angle, {"rightascension"}},
    {"dec", Dimension::angle, {"declination"}},
    {"major", Dimension::angle, {"majoraxis"}},
    {"minor", Dimension::angle, {"minoraxis"}},
    {"posangle", Dimension::angle, {"positionangle"}},
    {"spectral_index", Dimension::none, {"spectralindex"}},
    {"ref_freq", Dimension::frequency, {"reffreq", "reffrequency", "referencefrequency"}},
    {"name", Dimension::none},
}};

constexpr std::string_view opening_brackets = "[(";

/// "deltax" from "deltax[mas]".
std::string_view name_in(std::string_view label) {
  return trim(label.substr(0, label.find_first_of(opening_brackets)));
}

/// "reffreq" from "Ref. Freq".
std::string run_together(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '-' || c == '.'; });
  return letters;
}

std::optional<Quantity> quantity_named(std::string_view name) {
  const std::string letters = run_together(name);
  if (letters.empty()) return {};
  const auto* const found = std::ranges::find_if(definitions, [&](const Definition& it) {
    return it.name == letters || std::ranges::count(it.in_words, letters) > 0;
  });
  if (found == definitions.end()) return {};
  return static_cast<Quantity>(found - definitions.begin());
}

bool is_required(Quantity quantity) {
  using enum Quantity;
  return quantity == flux || quantity == deltax || quantity == deltay || quantity == ra ||
         quantity == dec;
}

/// A list that has lost its "format =" would otherwise have its arcseconds taken as degrees.
void require_not_of_list(std::string_view label) {
  if (!is_one_of(lower_case(label), {"majoraxis", "minoraxis", "logarithmicsi"})) return;
  fail(
      ErrorKind::input,
      "{} is a column of a WSClean or BBS list, whose units are not a table's; start the line with "
      "\"format =\", or rename the column",
      quote(label));
}

std::vector<std::string> split_labels(std::string_view line, Separator separator) {
  std::vector<std::string> labels;
  CellSplitter splitter;
  for (const std::string_view cell : splitter.split(line, separator)) {
    if (separator == Separator::blanks && !labels.empty()) {
      const std::string both = fmt::format("{} {}", labels.back(), cell);
      const bool goes_on =
          labels.back().find_first_of(opening_brackets) == std::string::npos && meaning_of(both);
      if (goes_on || cell.find_first_of(opening_brackets) == 0) {
        labels.back() = both;
        continue;
      }
    }
    labels.emplace_back(cell);
  }
  return labels;
}

Separator header_separator(std::string_view line) {
  const Separator separator = separator_of(line);
  if (separator != Separator::tab) return separator;
  // Doubled tabs, or tabs mixed with blanks, are there to align the columns.
  const auto is_no_cell = [](const std::string& label) {
    if (label.find_first_of(opening_brackets) == 0) return true;
    return !meaning_of(label) && std::ranges::count_if(split_words(label), is_column_name) > 1;
  };
  const std::vector<std::string> labels = split_labels(line, separator);
  const bool aligned = contains(trim(line), "\t\t") || std::ranges::any_of(labels, is_no_cell);
  return aligned ? Separator::blanks : Separator::tab;
}

void require_complete(const TableHeader& header) {
  using enum Quantity;
  const auto has = [&](Quantity quantity) { return header[quantity].has_value(); };
  const auto require_together = [&](std::initializer_list<Quantity> group) {
    const auto* present = std::ranges::find_if(group, has);
    const auto* absent = std::ranges::find_if_not(group, has);
    if (present == group.end() || absent == group.end()) return;
    fail(ErrorKind::input, "the column {} needs a column {}; add it", to_string(*present),
         to_string(*absent));
  };

  if (!has(flux)) fail(ErrorKind::input, "the header has no flux column; add one");
  const bool offsets = has(deltax) || has(deltay);
  if (offsets == (has(ra) || has(dec))) {
    fail(ErrorKind::input, "the header has {}; give either deltax and deltay, or ra and dec",
         offsets ? "both offsets and absolute positions" : "no position");
  }
  require_together({deltax, deltay});
  require_together({ra, dec});
  require_together({major, minor, posangle});
}

}  // namespace

std::string_view to_string(Quantity quantity) {
  return definitions[static_cast<std::size_t>(quantity)].name;
}

Dimension dimension_of(Quantity quantity) {
  return definitions[static_cast<std::size_t>(quantity)].dimension;
}

bool can_be_in(Quantity quantity, const Unit& unit) {
  return unit.dimension == dimension_of(quantity) &&
         (unit.scale != hour || quantity == Quantity::ra);
}

bool is_column_name(std::string_view word) {
  const std::string name = lower_case(name_in(word));
  return name == "i" || std::ranges::count(definitions, name, &Definition::name) > 0;
}

std::optional<Meaning> meaning_of(std::string_view label) {
  const std::string_view name = name_in(label);
  if (const auto quantity = quantity_named(name)) {
    const std::string_view unit = trim(label.substr(name.size()));
    return Meaning{*quantity,
                   enclosed_by("[]", unit).value_or(enclosed_by("()", unit).value_or(unit))};
  }
  const std::size_t gap = label.find_last_of(" _/");
  if (gap == std::string_view::npos) return {};
  const auto quantity = quantity_named(label.substr(0, gap));
  const auto unit = to_unit(label.substr(gap + 1));
  if (!quantity || !unit || unit->dimension != dimension_of(*quantity)) return {};
  return Meaning{*quantity, label.substr(gap + 1)};
}

std::string quantity_names() {
  std::array<std::string_view, quantity_count> names;
  std::ranges::transform(definitions, names.begin(), &Definition::name);
  return fmt::to_string(fmt::join(names, ", "));
}

std::optional<Quantity> quantity_of(std::string_view label) {
  const auto meaning = meaning_of(label);
  return meaning ? std::optional(meaning->quantity) : std::nullopt;
}

std::size_t width_as_header(std::string_view line) try {
  using enum Quantity;
  const std::vector<std::string> labels = split_labels(line, header_separator(line));
  const auto has = [&](Quantity it) { return std::ranges::count(labels, it, quantity_of) > 0; };
  return has(flux) && ((has(ra) && has(dec)) || (has(deltax) && has(deltay))) ? labels.size() : 0;
} catch (const Error&) {
  return 0;  // Prose may leave a quote open.
}

double sexagesimal_angle(std::string_view text, Quantity quantity, const Column& column) {
  using enum Quantity;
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

TableHeader::TableHeader(std::string_view line)
    : TableHeader(split_labels(line, header_separator(line)), header_separator(line)) {}

TableHeader::TableHeader(const std::vector<std::string>& labels, Separator between)
    : width(labels.size()), separator(between) {
  for (std::size_t index = 0; index < width; ++index) {
    const std::string& label = labels[index];
    require_not_of_list(label);
    const auto meaning = meaning_of(label);
    if (label.empty()) {
      unnamed.push_back(index);
    } else if (!meaning) {
      unknown.push_back(label);
    } else if (auto& column = columns[static_cast<std::size_t>(meaning->quantity)]; column) {
      fail(ErrorKind::input, "the column {} repeats {}; keep one of them", quote(label),
           quote(labels[column->index]));
    } else {
      column = Column{index, dimension_of(meaning->quantity) == Dimension::angle ? degree : 1};
      if (!meaning->unit.empty()) state_unit(meaning->quantity, meaning->unit);
      if (is_required(meaning->quantity)) required_width = index + 1;
    }
  }
  try {
    require_complete(*this);
  } catch (const Error& error) {
    if (unknown.empty()) throw;
    fail(error,
         "{}, and {}. The columns that skymodel knows are {}; give --columns to say which of the "
         "file's they are",
         unknown_text(), error.what(), quantity_names());
  }
}

void TableHeader::state_unit(Quantity quantity, std::string_view text) {
  const auto unit = to_unit(text);
  if (!unit || !can_be_in(quantity, *unit)) {
    std::vector<std::string_view> allowed;
    for (const Unit& each : usual_units(dimension_of(quantity))) {
      if (can_be_in(quantity, each)) allowed.push_back(each.name);
    }
    if (allowed.empty()) allowed.emplace_back("no unit");
    fail(ErrorKind::input, "{} cannot be in {}; use {}", to_string(quantity), quote(text),
         fmt::join(allowed, ", "));
  }
  Column& column = columns[static_cast<std::size_t>(quantity)].value();
  if (column.unit_stated && column.scale != unit->scale) {
    fail(ErrorKind::input, "{} is in {}, but its name gives another unit; remove one of them",
         to_string(quantity), quote(text));
  }
  column = {column.index, unit->scale, true};
}

std::vector<Quantity> TableHeader::quantities() const {
  std::vector<Quantity> present;
  for (std::size_t index = 0; index < quantity_count; ++index) {
    if (columns[index]) present.push_back(static_cast<Quantity>(index));
  }
  std::ranges::sort(present, {}, [&](Quantity it) { return (*this)[it].value().index; });
  return present;
}

std::string TableHeader::unknown_text() const {
  std::vector<std::string> quoted(unknown.size());
  std::ranges::transform(unknown, quoted.begin(), quote);
  const bool one = unknown.size() == 1;
  return fmt::format("the column{} {} {} unknown", one ? "" : "s", fmt::join(quoted, ", "),
                     one ? "is" : "are");
}

}  // namespace skymodel::io
