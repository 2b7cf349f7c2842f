#pragma once

#include "io/visibilities/ms/tables/table.hpp"

// The history entries that say what has been subtracted from one column.

namespace skymodel::io::ms {

/// An entry is a line, with those that qualify it.
using Record = std::vector<std::string>;

/// What matters in the table HISTORY.
struct HistoryTable {
  Record record = {};  ///< A set that was converted from another format has that file's.
  bool names_pyuvdata = false;
  std::string fault = {};  ///< Empty unless it could not be read.
};

HistoryTable read_history_table(const Table& set);

Record read_record(const Column& column, const HistoryTable& history);
void write_record(const Column& column, const Record& record);

/// For a column with some rows of each history: every subtraction that may stand in either.
Record with_kept_rows(Record written, const Record& kept);

/// The same, for rows that no entry's selection tells apart, such as those of two parts. An entry
/// that is not true of them all says so.
Record with_other_rows(const Record& record, const Record& other);

}  // namespace skymodel::io::ms
