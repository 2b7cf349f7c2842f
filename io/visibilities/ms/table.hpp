#pragma once

#include <complex>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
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
  /// What turns the column's values into `unit`.
  double factor_to(const std::string& unit) const;

  bool is_defined(std::size_t row) const;
  CellShape shape(std::size_t row) const;
  bool has_shape(std::size_t row, const CellShape& shape) const;

  std::string text(std::size_t row) const;
  std::vector<std::string> texts(std::size_t row) const;
  int integer(std::size_t row) const;
  std::vector<double> numbers(std::size_t row) const;

  /// Every cell must have `shape`. For bool, int, float, double and complex float.
  template <typename Value>
  void read(IndexRange rows, const CellShape& shape, Value* values) const;

  /// Keeps enough tiles in memory for any `samples` in adjacent rows, as far as `most_bytes` go.
  void cache(std::size_t samples, std::size_t most_bytes) const;

  void define(std::size_t row, const CellShape& shape) const;
  void write(IndexRange rows, const CellShape& shape, const std::complex<float>* values) const;
  void put(std::size_t row, double value) const;
  void put(std::size_t row, const std::string& value) const;
  void set_keyword(const std::string& name, const std::vector<std::string>& values) const;

 private:
  std::string name_;
  std::shared_ptr<casacore::TableColumn> column_;
  bool tiled_by_rows_ = false;
};

/// How a new column of visibilities is stored.
struct Storage {
  bool fixed_shape = false;
  bool tiled = true;
  CellShape shape = {};  ///< Of its largest cell.
};

class Table {
 public:
  /// Takes no lock and changes no file.
  static Table open(const std::filesystem::path& folder);
  /// Unless close() succeeds, the destructor writes nothing more, and removes the folder.
  static Table open_scratch(const std::filesystem::path& folder);

  const std::filesystem::path& folder() const { return folder_; }
  std::size_t rows() const;
  std::vector<std::string> column_names() const;
  bool has(const std::string& column) const;
  Column operator[](const std::string& column) const;
  std::vector<Manager> managers() const;

  /// The values of a keyword, as text. Empty if there is none.
  std::vector<std::string> keyword(const std::string& name) const;
  std::optional<std::filesystem::path> subtable(const std::string& name) const;

  /// Adds a column of visibilities with a manager of its own, and the keywords of `pattern`.
  Column add_column(const std::string& name, const std::string& pattern, const Storage& storage);
  /// Copies `columns` to one new manager, and removes the manager `old` with all its columns.
  void remove_manager(const Manager& old, const std::vector<std::string>& columns,
                      const std::function<void()>& before_removal);
  void rename_column(const std::string& old_name, const std::string& new_name);
  std::size_t add_row();
  /// Writes table.dat even if nothing has changed.
  void flush();
  /// No Column of the table may still exist.
  void close();

 private:
  Table(std::filesystem::path folder, bool scratch);

  std::string unused_manager_name(const std::string& stem) const;

  std::filesystem::path folder_;
  std::shared_ptr<casacore::Table> table_;
};

}  // namespace skymodel::io::ms
