#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "skymodel/sky_model.hpp"

// The format line of a WSClean or BBS source list, and rows split by it.

namespace skymodel::io {

// clang-format off
enum class ListField {
  name, type, patch, ref_type, ra, dec, rah, rad, ram, ras, dech, decd, decm, decs, i, q, u, v,
  spectral_index, logarithmic_si, reference_frequency, major_axis, minor_axis, orientation,
  orientation_is_absolute, rotation_measure, polarized_fraction, polarization_angle,
  reference_wavelength, other
};
// clang-format on

std::string_view to_string(ListField field);

/// The names between "format =" and the end, or in "# (...) = format". Empty for other lines.
std::optional<std::string_view> format_in(std::string_view line);

/// A row's values, trimmed and unquoted, with the format's defaults in place of empty ones.
class ListRow {
 public:
  std::string_view operator[](ListField field) const { return values_[index(field)]; }

  /// Whether the row itself gives the value, and not a default.
  bool states(ListField field) const { return stated_[index(field)]; }
  bool states_nothing() const { return stated_.none(); }

  void set(ListField field, std::string_view value, std::string_view fallback) {
    values_[index(field)] = value.empty() ? fallback : value;
    stated_[index(field)] = !value.empty();
  }

  std::size_t cells = 0;         ///< The columns that the row reaches, even if with an empty value.
  bool has_surplus = false;      ///< Some value comes after the last column.
  bool has_doubled_tab = false;  ///< It was taken as one, though it may stand for an empty value.
  /// The first value in a column that changes the model and is not read, and that column's name.
  std::string_view unread_value, unread_column;

 private:
  static constexpr std::size_t index(ListField field) { return static_cast<std::size_t>(field); }
  static constexpr std::size_t size = static_cast<std::size_t>(ListField::other) + 1;

  std::array<std::string_view, size> values_ = {};
  std::bitset<size> stated_;
};

class ListFormat {
 public:
  explicit ListFormat(std::string_view names);

  bool has(ListField field) const;

  /// Whether they read every row alike, however they are spelt.
  bool operator==(const ListFormat& other) const { return columns_ == other.columns_; }

  /// The values point into `line` and into this format.
  ListRow split(std::string_view line) const;

  /// The names that mean nothing to skymodel or to other programs that read such lists.
  const std::vector<std::string>& unknown_names() const { return unknown_names_; }

 private:
  struct Column {
    ListField field;
    std::string fallback = {};
    bool fixed = false;  ///< The fallback is its only value, and it takes no place in a row.
    char separator = ',';
    std::string refused_name = {};  ///< Set if any value but zero is an error.

    bool operator==(const Column&) const = default;
  };

  Column take_column(std::string_view& names);
  /// With `at_tabs`, each tab ends a value, and no blank does.
  ListRow cut(std::string_view line, bool at_tabs) const;
  /// Whether a row that was cut at its tabs is as a spreadsheet would save it.
  bool is_sheet_row(const ListRow& row) const;

  std::vector<Column> columns_;
  std::vector<std::string> unknown_names_;
  bool has_tabs_ = false;  ///< One tab, and nothing else, follows each name.
};

/// An angle in radians, in casacore's notations. Colons and "h" mean hours; two dots and "d" mean
/// degrees; a unit may follow a number; and a bare number is radians. A leading minus covers all
/// the parts.
std::optional<double> to_list_angle(std::string_view text);

/// What a row of a WSClean or BBS list means. The component is not yet validated.
Component component_in(const ListRow& row);

}  // namespace skymodel::io
