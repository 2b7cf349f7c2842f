#pragma once

#include <complex>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// casacore's tables behind plain types, since its headers are slow and need C++17. Its exceptions
// pass through. A table and its columns belong to one thread at a time.

namespace casacore {
class Table;
class TableColumn;
}  // namespace casacore

#include "core/base/index_range.hpp"

namespace skymodel::io::ms {

/// Of a cell, with the fastest axis first. A scalar has no axes.
using CellShape = std::vector<std::size_t>;

inline std::size_t samples_in(const CellShape& shape) {
  return shape.at(0) * shape.at(1);
}

/// A table's file is cut short, missing or garbled. The text names it.
struct Damage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One of casacore's data managers. Its files are named table.fNUMBER, with any ending.
struct Manager {
  unsigned number = 0;
  std::string type = {};
  std::string name = {};
  std::vector<std::string> columns = {};
};

class Column {
 public:
  Column(const casacore::Table& table, const std::string& name);

  const std::string& name() const { return name_; }
  bool holds_visibilities() const;  ///< Matrices of complex floats.
  bool holds_text() const;
  bool has_fixed_shape() const;
  bool is_stored() const;  ///< And not computed from other columns.

  /// The values of a keyword, or of a field of it, as text. Empty if there is none.
  std::vector<std::string> keyword(const std::string& name, const std::string& field = {}) const;
  bool has_keyword(const std::string& name, const std::string& field) const;
  /// A field of a keyword that is a value with a unit, in `unit`. Empty if there is none.
  std::optional<double> quantity(const std::string& name, const std::string& field,
                                 const std::string& unit) const;
  /// What turns the column's values into `unit`.
  double factor_to(const std::string& unit) const;

  bool is_defined(std::size_t row) const;
  CellShape shape(std::size_t row) const;
  bool has_shape(std::size_t row, const CellShape& shape) const;

  std::string text(std::size_t row) const;
  std::vector<std::string> texts(std::size_t row) const;
  int integer(std::size_t row) const;
  /// Of a scalar or an array, of any real type or Boolean.
  std::vector<double> numbers(std::size_t row) const;

  /// Every cell must have `shape`. For bool, int, float, double and complex float.
  template <typename Value>
  void read(IndexRange rows, const CellShape& shape, Value* values) const;

  /// Keeps enough tiles in memory for any `samples` in adjacent rows, as far as `most_bytes` go.
  void cache(std::size_t samples, std::size_t most_bytes) const;

  void define(std::size_t row, const CellShape& shape) const;
  template <typename Value>
  void write(IndexRange rows, const CellShape& shape, const Value* values) const;
  /// Numbers take the column's type.
  void put(std::size_t row, double value) const;
  void put(std::size_t row, const CellShape& shape, const std::vector<double>& values) const;
  void put(std::size_t row, const std::string& value) const;
  void put(std::size_t row, const std::vector<std::string>& values) const;
  void set_keyword(const std::string& name, const std::vector<std::string>& values) const;
  /// Gives it the other's value, or none if the other has none.
  void copy_keyword(const std::string& name, const Column& other) const;

 private:
  /// Turns casacore's complaints about the files into Damage.
  template <typename Read>
  auto checked(Read read) const;

  std::string name_;
  std::shared_ptr<casacore::TableColumn> column_;
  bool tiled_by_rows_ = false;
  CellShape direct_shape_;  ///< Of arrays that are stored in their rows, and so always defined.
};

/// How a new column of visibilities or flags is stored.
struct Storage {
  bool fixed_shape = false;
  bool tiled = true;
  CellShape shape = {};  ///< Of its largest cell.
  bool flags = false;
};

enum class ValueType { boolean, integer, single, real, complex, text };

/// What a column of a new table holds.
struct ColumnKind {
  ValueType type = ValueType::real;
  int axes = 0;
  CellShape shape = {};  ///< Empty unless every cell is an array of this shape.
  std::vector<std::string> units = {};
  std::string measure = {};  ///< casacore's name for what it measures, such as "epoch".
  std::string frame = {};
  std::string frame_column = {};  ///< In place of `frame`, where each row has its own.
  bool tiled = false;
};

struct NewColumns {
  ColumnKind kind;
  std::vector<std::string> names;
};

class Table {
 public:
  /// Takes no lock and changes no file.
  static Table open(const std::filesystem::path& folder);
  /// Unless close() succeeds, the destructor writes nothing more, and removes the folder.
  static Table open_scratch(const std::filesystem::path& folder);

  /// A scratch table with rows of zeros, empty texts, and undefined arrays of no fixed shape.
  static Table create(const std::filesystem::path& folder, const std::vector<NewColumns>& columns,
                      std::size_t rows);

  const std::filesystem::path& folder() const { return folder_; }
  std::size_t rows() const;
  std::vector<std::string> column_names() const;
  bool has(const std::string& column) const;
  Column operator[](const std::string& column) const;
  std::vector<Manager> managers() const;
  /// Of a reference table: its rows' numbers in the table that they are from.
  std::vector<std::size_t> selected_rows() const;

  /// The values of a keyword, as text. Empty if there is none.
  std::vector<std::string> keyword(const std::string& name) const;
  bool has_keyword(const std::string& name) const;
  std::optional<std::filesystem::path> subtable(const std::string& name) const;

  void set_keyword(const std::string& name, const std::string& value);
  /// Closes a table that was created in this one's folder, and lists it under its folder's name.
  void adopt(Table subtable);
  void declare_measurement_set();

  /// Adds a column with a manager of its own, and the keywords of `pattern`.
  Column add_column(const std::string& name, const std::string& pattern, const Storage& storage);
  /// Copies `columns` from `original` to one new manager, and removes the manager `old` with all
  /// its columns.
  void remove_manager(const Manager& old, const std::vector<std::string>& columns,
                      const Table& original, const std::function<void()>& before_removal);
  void rename_column(const std::string& old_name, const std::string& new_name);
  std::size_t add_row();
  /// Writes table.dat even if nothing has changed.
  void flush();
  /// No Column of the table may still exist.
  void close();

 private:
  Table(std::filesystem::path folder, bool scratch);
  Table(std::filesystem::path folder, std::shared_ptr<casacore::Table> table);

  std::string unused_manager_name(const std::string& stem) const;

  std::filesystem::path folder_;
  std::shared_ptr<casacore::Table> table_;
};

}  // namespace skymodel::io::ms
