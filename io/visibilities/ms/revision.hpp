#pragma once

#include <set>

#include "io/output/pending_folder.hpp"
#include "io/visibilities/ms/lock.hpp"
#include "io/visibilities/ms/table.hpp"

namespace skymodel::io::ms {

/// The storage files in a table's folder that belong to the managers with these numbers.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& folder,
                                            const std::set<unsigned>& managers);

/// A change to a table that happens at one instant, or not at all.
///
/// casacore changes a table's files in place and in no safe order, so it is given a draft: a hidden
/// table with its own table.dat, and links to the storage files. There it may add managers and
/// remove them, but never write to an old one. commit() moves the new files in, and renames the
/// draft's table.dat over the real one.
class Revision {
 public:
  /// `lock` must be a writer's, and outlive this.
  Revision(const std::filesystem::path& table, const Lock& lock);

  Table& draft() { return *draft_; }

  /// Removes a manager from the draft. Of its columns, `other_columns` move to a new one.
  void remove_manager(const Manager& manager, const std::vector<std::string>& other_columns);

  /// Sends what has been written on its way to the disk, so that seal() has little to wait for.
  void start_flush();

  /// Closes the draft, and does all that needs room on the disk.
  void seal();

  void commit();

  /// Removes what killed runs left in a table, whose writer's lock must be held.
  static void clear_leftovers(const Table& table);

 private:
  std::vector<std::filesystem::path> new_files() const;

  std::filesystem::path table_;
  const Lock& lock_;
  std::set<unsigned> before_;  ///< The numbers of the managers.
  std::set<unsigned> after_;
  std::vector<std::filesystem::path> growing_;
  std::optional<Table> draft_;
  PendingFolder work_;  ///< Goes before the draft does, so that casacore finds nothing to remove.
  std::filesystem::path draft_folder_;
};

}  // namespace skymodel::io::ms
