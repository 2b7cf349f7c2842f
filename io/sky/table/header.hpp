#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "io/text/cells.hpp"

namespace skymodel::io {

/// What a column of the text table can hold.
enum class Quantity {
  flux,
  q,
  u,
  v,
  deltax,
  deltay,
  ra,
  dec,
  major,
  minor,
  posangle,
  spectral_index,
  ref_freq,
  name,
};
inline constexpr std::size_t quantity_count = static_cast<std::size_t>(Quantity::name) + 1;

std::string_view to_string(Quantity quantity);

struct Column {
  std::size_t index = 0;  ///< Of its cell in a row.
  double scale = 1;       ///< To Jy, radians or Hz.
  bool unit_stated = false;

  bool operator==(const Column&) const = default;
};

/// The columns of a text table: always a flux, one kind of position, and whole optional groups.
struct TableHeader {
  /// Throws for unknown, repeated, conflicting or missing columns, and for wrong units.
  explicit TableHeader(std::string_view line);

  const std::optional<Column>& operator[](Quantity quantity) const {
    return columns[static_cast<std::size_t>(quantity)];
  }

  std::array<std::optional<Column>, quantity_count> columns = {};
  /// The cells in a full row, and in one that stops once it has its flux and position.
  std::size_t width = 0;
  std::size_t required_width = 0;
  /// Cells that belong to no column, such as a spreadsheet's empty margin.
  std::vector<std::size_t> unnamed;
  Separator separator;
};

/// Whether `word` names a column, with or without a unit, in any letter case.
bool is_column_name(std::string_view word);

/// Whether `word` is a unit that some column takes, with or without brackets.
bool is_unit(std::string_view word);

}  // namespace skymodel::io
