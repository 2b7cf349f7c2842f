#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/warning.hpp"
#include "io/text/cells.hpp"
#include "io/text/unit_names.hpp"
#include "skymodel/sky_model.hpp"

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
Dimension dimension_of(Quantity quantity);
bool can_be_in(Quantity quantity, const Unit& unit);

struct Column {
  std::size_t index = 0;  ///< Of its cell in a row.
  double scale = 1;       ///< To Jy, radians or Hz.
  bool unit_stated = false;

  bool operator==(const Column&) const = default;
};

/// The columns of a text table: always a flux, one kind of position, and whole optional groups.
struct TableHeader {
  /// Throws for repeated, conflicting or missing columns, and for wrong units.
  explicit TableHeader(std::string_view line);
  TableHeader(const std::vector<std::string>& labels, Separator between);

  /// Throws for a unit that the column cannot have, or for a second one.
  void state_unit(Quantity quantity, std::string_view text);

  /// From left to right.
  std::vector<Quantity> quantities() const;

  /// the columns "a", "b" are unknown
  std::string unknown_text() const;

  const std::optional<Column>& operator[](Quantity quantity) const {
    return columns[static_cast<std::size_t>(quantity)];
  }

  std::array<std::optional<Column>, quantity_count> columns = {};
  /// The cells in a full row, and in one that stops once it has its flux and position.
  std::size_t width = 0;
  std::size_t required_width = 0;
  /// Cells that belong to no column, such as a spreadsheet's empty margin or pandas' index.
  std::vector<std::size_t> unnamed;
  std::vector<std::string> unknown;
  Separator separator;
};

/// Whether `word` is a column's own name, with or without a unit, in any letter case.
bool is_column_name(std::string_view word);

struct Meaning {
  Quantity quantity;
  std::string_view unit;
};

/// Of "flux", "Flux Density (mJy)" or "flux_mJy".
std::optional<Meaning> meaning_of(std::string_view label);

/// "flux, q, u, ..."
std::string quantity_names();

/// In radians. The table's rule is that an RA counts hours and a Dec degrees.
double sexagesimal_angle(std::string_view text, Quantity quantity, const Column& column);

/// As a header is read, where a name may also be in words.
std::optional<Quantity> quantity_of(std::string_view label);

/// The number of labels in a line, if they include a flux and a position, and else 0.
std::size_t width_as_header(std::string_view line);

/// Whether a comment is a list of column names and nothing else.
bool lists_columns(std::string_view comment);

/// Whether a line lists the columns' units, and one is not what `header` has been given.
bool contradicts_units(std::string_view line, const TableHeader& header);

struct TableTop {
  std::optional<TableHeader> header = {};
  std::size_t lines = 0;  ///< What follows them is a row, a comment or empty.
  /// Without a header: a title or comment that might have been meant to describe the columns.
  std::optional<std::size_t> ignored_line = {};
  std::size_t header_line = 0;
  bool is_ecsv = false;  ///< Then every row has every cell, and the header's separator.
  Frame frame = Frame::j2000;
  Warnings warnings = {};
};

/// Throws rather than skip a line that could be a damaged row or a misspelt header.
TableTop find_header(std::span<const std::string> head);

TableTop read_ecsv_header(const std::filesystem::path& path);

struct ModelFile;

/// If its last component looks like a spreadsheet's sum of those above it.
void warn_of_total_row(ModelFile& model);

}  // namespace skymodel::io
