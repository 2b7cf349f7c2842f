#include "io/sky/table/header.hpp"

#include <algorithm>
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

enum class Dimension { none, flux, angle, frequency };

struct Definition {
  std::string_view name;
  Dimension dimension;
};

/// In the order of Quantity.
constexpr std::array<Definition, quantity_count> definitions{{
    {"flux", Dimension::flux},
    {"q", Dimension::flux},
    {"u", Dimension::flux},
    {"v", Dimension::flux},
    {"deltax", Dimension::angle},
    {"deltay", Dimension::angle},
    {"ra", Dimension::angle},
    {"dec", Dimension::angle},
    {"major", Dimension::angle},
    {"minor", Dimension::angle},
    {"posangle", Dimension::angle},
    {"spectral_index", Dimension::none},
    {"ref_freq", Dimension::frequency},
    {"name", Dimension::none},
}};

struct Unit {
  std::string_view name;
  Dimension dimension;
  double scale;
};

constexpr auto units = std::to_array<Unit>({
    {"Jy", Dimension::flux, 1},
    {"mJy", Dimension::flux, 1e-3},
    {"uJy", Dimension::flux, 1e-6},
    {"µJy", Dimension::flux, 1e-6},
    {"deg", Dimension::angle, degree},
    {"degree", Dimension::angle, degree},
    {"degrees", Dimension::angle, degree},
    {"arcmin", Dimension::angle, arcminute},
    {"arcsec", Dimension::angle, arcsecond},
    {"mas", Dimension::angle, milliarcsecond},
    {"uas", Dimension::angle, milliarcsecond / 1000},
    {"rad", Dimension::angle, 1},
    {"h", Dimension::angle, hour},
    {"hours", Dimension::angle, hour},
    {"Hz", Dimension::frequency, 1},
    {"kHz", Dimension::frequency, 1e3},
    {"MHz", Dimension::frequency, 1e6},
    {"GHz", Dimension::frequency, 1e9},
});

constexpr std::string_view opening_brackets = "[(";

/// "deltax" from "deltax[mas]".
std::string_view name_in(std::string_view label) {
  return trim(label.substr(0, label.find_first_of(opening_brackets)));
}

std::string_view without_brackets(std::string_view text) {
  return enclosed_by("[]", text).value_or(enclosed_by("()", text).value_or(text));
}

std::optional<Quantity> find_quantity(std::string_view label) {
  const std::string name = lower_case(name_in(label));
  if (name == "i") return Quantity::flux;
  const auto found = std::ranges::find(definitions, name, &Definition::name);
  if (found == definitions.end()) return {};
  return static_cast<Quantity>(found - definitions.begin());
}

bool is_required(Quantity quantity) {
  using enum Quantity;
  return quantity == flux || quantity == deltax || quantity == deltay || quantity == ra ||
         quantity == dec;
}

bool names_unit(std::string_view text, const Unit& unit) {
  // Letter case is free, except where it is plainly meant to tell mega from milli.
  return text != "MJy" && text != "mHz" && lower_case(text) == lower_case(unit.name);
}

Column make_column(std::size_t index, Quantity quantity, std::string_view label) {
  const Dimension dimension = definitions[static_cast<std::size_t>(quantity)].dimension;
  const std::string_view stated = without_brackets(trim(label.substr(name_in(label).size())));
  if (stated.empty()) return {index, dimension == Dimension::angle ? degree : 1, false};

  std::vector<std::string_view> allowed;
  for (const Unit& unit : units) {
    if (unit.dimension != dimension || (unit.scale == hour && quantity != Quantity::ra)) continue;
    if (names_unit(stated, unit)) return {index, unit.scale, true};
    allowed.push_back(unit.name);
  }
  if (allowed.empty()) allowed.emplace_back("no unit");
  fail(ErrorKind::input, "{} cannot be in {}; use {}", to_string(quantity), quote(stated),
       fmt::join(allowed, ", "));
}

[[noreturn]] void refuse_column(std::string_view label) {
  std::array<std::string_view, quantity_count> names;
  std::ranges::transform(definitions, names.begin(), &Definition::name);
  fail(ErrorKind::input, "the column {} is unknown; remove it, or rename it to one of {}",
       quote(label), fmt::join(names, ", "));
}

std::vector<std::string> split_labels(std::string_view line, Separator separator) {
  std::vector<std::string> labels;
  CellSplitter splitter;
  for (const std::string_view cell : splitter.split(line, separator)) {
    const bool unit_of_previous = separator == Separator::blanks && !labels.empty() &&
                                  cell.find_first_of(opening_brackets) == 0;
    if (unit_of_previous) {
      labels.back() += cell;
    } else {
      labels.emplace_back(cell);
    }
  }
  return labels;
}

Separator header_separator(std::string_view line) {
  const Separator separator = separator_of(line);
  if (separator != Separator::tab) return separator;
  // Doubled tabs, or tabs mixed with blanks, are there to align the columns.
  const bool one_tab_each = std::ranges::all_of(split_labels(line, separator), is_column_name);
  return one_tab_each ? Separator::tab : Separator::blanks;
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
  if (has(spectral_index)) require_together({spectral_index, ref_freq});
}

}  // namespace

std::string_view to_string(Quantity quantity) {
  return definitions[static_cast<std::size_t>(quantity)].name;
}

bool is_column_name(std::string_view word) {
  return find_quantity(word).has_value();
}

bool is_unit(std::string_view word) {
  return std::ranges::any_of(
      units, [&](const Unit& unit) { return names_unit(without_brackets(word), unit); });
}

TableHeader::TableHeader(std::string_view line) : separator(header_separator(line)) {
  const std::vector<std::string> labels = split_labels(line, separator);
  width = labels.size();
  for (std::size_t index = 0; index < width; ++index) {
    const std::string& label = labels[index];
    if (label.empty()) {
      unnamed.push_back(index);
      continue;
    }
    const auto quantity = find_quantity(label);
    if (!quantity) refuse_column(label);
    auto& column = columns[static_cast<std::size_t>(*quantity)];
    if (column) {
      fail(ErrorKind::input, "the column {} repeats {}; keep one of them", quote(label),
           quote(labels[column->index]));
    }
    column = make_column(index, *quantity, label);
    if (is_required(*quantity)) required_width = index + 1;
  }
  require_complete(*this);
}

}  // namespace skymodel::io
