#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

// The table.dat of a table whose rows belong to others. It is read here, and not by opening the
// table, because those others must be locked first, and may not fit together after a kill.

namespace skymodel::io::ms {

struct Reference {
  enum class Kind {
    plain,          ///< It has rows of its own.
    selection,      ///< casacore's RefTable: some rows and columns of one table.
    concatenation,  ///< Its ConcatTable, which is CASA's multi-MS.
  };

  Kind kind = Kind::plain;
  std::vector<std::filesystem::path> tables = {};
  /// Of a selection: each column's name in the table that it is from.
  std::map<std::string, std::string> columns = {};
};

Reference read_reference(const std::filesystem::path& folder);

/// Writes to `file` a table.dat for the selection that shows `column` too, once that exists.
void write_selection_with(const std::filesystem::path& folder, const std::string& column,
                          const std::filesystem::path& file);

}  // namespace skymodel::io::ms
