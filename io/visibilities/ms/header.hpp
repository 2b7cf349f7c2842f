#pragma once

#include <functional>

#include "io/visibilities/ms/record.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io::ms {

/// Rows are looked through this many at a time.
inline constexpr std::size_t rows_at_once = 1 << 15;

struct Header {
  /// Of the setup's cells.
  CellShape shape(std::size_t setup) const {
    return {description.setups[setup].labels.size(), description.setups[setup].frequencies.size()};
  }

  std::size_t samples(std::size_t setup) const {
    return description.setups[setup].labels.size() * description.setups[setup].frequencies.size();
  }

  Description description = {};
  Record record = {};
  HistoryTable history = {};
  std::vector<std::size_t> setup_of = {};  ///< For each DATA_DESC_ID that has rows.
  std::vector<std::size_t> field_of = {};  ///< For each FIELD_ID that has rows.
  std::size_t all_samples = 0;
  std::size_t setup_changes = 0;  ///< From one row to the next.
  std::size_t shape_changes = 0;  ///< The same, where the cells differ in shape.
  bool antennas_swapped = false;  ///< Block::antenna1 is ANTENNA2.
};

/// An empty `column` is CORRECTED_DATA if there is one, else DATA.
Header read_header(const Table& set, const std::string& column);

/// Calls `visit` with ranges that together cover the table.
void in_ranges(const Table& table, const std::function<void(IndexRange)>& visit);

template <typename Value>
std::vector<Value> scalars(const Column& column, IndexRange rows) {
  std::vector<Value> values(rows.count);
  column.read(rows, {}, values.data());
  return values;
}

/// Throws unless the cell has `shape`. False if it is undefined.
bool require_shape(const Column& column, std::size_t row, const CellShape& shape);

}  // namespace skymodel::io::ms
