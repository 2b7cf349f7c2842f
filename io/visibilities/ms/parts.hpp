#pragma once

#include "io/visibilities/ms/failure.hpp"
#include "io/visibilities/ms/revision.hpp"
#include "io/visibilities/visibility_file.hpp"

// A multi-MS or a reference table has no rows of its own. The plain tables that have them are its
// parts. A plain set is its own one part.

namespace skymodel::io::ms {

/// Throws unless a Revision can change the table.
void require_changeable(const std::filesystem::path& table);

/// A set's parts, under their locks.
class Parts {
 public:
  /// A writer starts by completing or clearing what killed runs left.
  Parts(const std::filesystem::path& set, const OpenOptions& options);

  const std::filesystem::path& set() const { return set_; }
  bool is_plain() const { return tables_.front().folder == set_; }
  bool has_selection() const { return !selections_.empty(); }
  const std::vector<LockedTable>& tables() const { return tables_; }

  /// Their HISTORY tables, each once.
  std::vector<std::filesystem::path> histories() const;

  /// Throws unless show_column() would succeed.
  void require_showable(const std::string& column) const;
  /// Adds a column to the reference tables' lists. They pass over it until the parts have it.
  void show_column(const std::string& column) const;

  /// Runs `work`, and names the part in its errors.
  template <typename Work>
  decltype(auto) at(const std::filesystem::path& part, ErrorKind kind, Work&& work) const {
    return part == set_ ? work() : at_set(part, kind, work);
  }

 private:
  void find(const std::filesystem::path& folder, int depth);
  void require_joinable() const;

  std::filesystem::path set_;
  std::vector<LockedTable> tables_;
  std::vector<std::filesystem::path> selections_;
};

/// Where the parts have each of a set's rows.
class RowMap {
 public:
  struct Place {
    std::size_t part = 0;
    std::size_t row = 0;
  };

  explicit RowMap(const Parts& parts) : RowMap(parts, parts.set()) {}

  Place place_of(std::size_t row) const;
  /// A part's rows in the set's order, which may pass some over and repeat others.
  std::vector<IndexRange> rows_in(std::size_t part) const;
  /// For each row of a part, whether the set leaves it out. Empty if it leaves out none.
  std::vector<bool> hidden_rows(std::size_t part, std::size_t all_rows) const;

 private:
  struct Run {
    IndexRange rows;
    Place start;
  };

  RowMap(const Parts& parts, const std::filesystem::path& folder);
  void append(Place start, std::size_t count);

  std::vector<Run> runs_;
};

}  // namespace skymodel::io::ms
