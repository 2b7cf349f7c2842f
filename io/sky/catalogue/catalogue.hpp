#pragma once

#include <cmath>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/warning.hpp"
#include "io/fits/fits_file.hpp"

// A table of named columns, whether it is in FITS, a VOTable or text.

namespace skymodel::io {

struct CatalogueColumn {
  std::string name;
  std::string unit = {};
  /// What the file says of positions in it, if anything.
  std::string frame = {};
  std::optional<double> equinox = {};
};

/// It has text, or a number, or is blank.
struct Cell {
  /// Takes the usual marks of a missing value as blank.
  static Cell from_text(std::string_view text, bool as_text);

  double number = NAN;
  std::string_view text = {};
};

using CatalogueRow = std::span<const Cell>;

struct WantedColumn {
  std::size_t index;
  bool as_text;
};

struct Catalogue {
  using TakeRow = std::function<void(CatalogueRow)>;

  /// In any letter case, if no name matches exactly.
  std::optional<std::size_t> find(std::string_view name) const;

  std::vector<CatalogueColumn> columns = {};
  std::size_t rows = 0;  ///< 0 if that is not yet known.
  std::optional<double> frequency = {};
  Warnings warnings = {};
  /// Gives the wanted cells of each row, and puts its row or line in front of any Error.
  std::function<void(std::span<const WantedColumn>, const TakeRow&)> read = {};
};

/// The first table, or the one so many after it. Empty if there is none.
std::optional<Catalogue> open_fits_catalogue(const std::shared_ptr<FitsFile>& fits,
                                             int skipped = 0);

Catalogue open_votable(const std::filesystem::path& path);

/// ECSV, or text whose header is the first of the `head` lines to pass the test. It may be in a
/// comment. Empty if none does.
std::optional<Catalogue> open_text_catalogue(
    const std::filesystem::path& path, std::span<const std::string> head,
    const std::function<bool(const Catalogue&)>& is_header);

/// A column's cell in a row that a RowPicker gives. One that the table lacks is always blank.
struct PickedField {
  explicit operator bool() const { return place.has_value(); }

  std::optional<std::size_t> place = {};
  std::string name = {};
};

struct TextField : PickedField {
  std::string operator()(CatalogueRow row) const;
};

struct NumberField : PickedField {
  /// NaN if it is blank.
  double operator()(CatalogueRow row) const;

  double scale = 1;
};

/// Reads only the columns that have been asked for.
class RowPicker {
 public:
  explicit RowPicker(const Catalogue& table) : table_(table) {}

  TextField text(std::string_view name) { return {pick(name, true)}; }
  NumberField number(std::string_view name, double scale = 1) { return {pick(name, false), scale}; }
  void read(const Catalogue::TakeRow& take) const { table_.read(wanted_, take); }

 private:
  PickedField pick(std::string_view name, bool as_text);

  const Catalogue& table_;
  std::vector<WantedColumn> wanted_;
};

}  // namespace skymodel::io
