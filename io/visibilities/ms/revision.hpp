#pragma once

#include <set>
#include <span>

#include "io/output/pending_folder.hpp"
#include "io/visibilities/ms/tables/lock.hpp"
#include "io/visibilities/ms/tables/table.hpp"

namespace skymodel::io::ms {

struct LockedTable {
  std::filesystem::path folder;
  /// Those who read under a writer's lock need none, since a Revision changes no old file.
  std::unique_ptr<Lock> lock = {};
};

void sync_to_disk(const std::filesystem::path& path);

/// The storage files in a table's folder that belong to the managers with these numbers.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& folder,
                                            const std::set<unsigned>& managers);

/// At one instant, and with the old one's owner and permissions.
void replace_table_dat(const std::filesystem::path& table, const std::filesystem::path& file);

/// A change to a table that happens at one instant, or not at all.
///
/// casacore changes a table's files in place and in no safe order, so it is given a draft: a hidden
/// table with its own table.dat, and links to the storage files. There it may add managers and
/// remove them, but never write to an old one. commit() moves the new files in, and renames the
/// draft's table.dat over the real one.
///
/// Several tables cannot change at one instant. So a journal appears first, in the first of them,
/// and once it is there recover() completes the change to the others.
class Revision {
 public:
  /// `table` must have a writer's lock, and outlive this.
  explicit Revision(const LockedTable& table);

  Table& draft() { return *draft_; }
  /// The table as it was, sharing no object with other threads. Old values must be read from here:
  /// through the draft, casacore would fill a truncated file up with zeros.
  const Table& original() const { return *original_; }
  const std::filesystem::path& table() const { return table_; }
  const std::filesystem::path& work_folder() const { return work_.path(); }

  /// Removes a manager from the draft. Of its columns, `other_columns` move to a new one.
  void remove_manager(const Manager& manager, const std::vector<std::string>& other_columns);

  /// Sends what has been written on its way to the disk, so that seal() has little to wait for.
  void start_flush();

  /// Closes the draft and the original, and does all that needs room on the disk.
  void seal();

  /// Changes all the tables or none. Each must be sealed.
  static void commit(std::span<Revision* const> revisions);

  /// Whether a killed run changed other tables, and has yet to change this one.
  static bool is_behind(const std::filesystem::path& table);

  /// Completes or removes what killed runs left in tables, whose writers' locks must be held.
  static void recover(std::span<const LockedTable> tables);

 private:
  std::vector<std::filesystem::path> new_files() const;
  /// Returns the name that will make it count.
  static std::filesystem::path draft_journal(std::span<Revision* const> revisions);
  void stage();
  void settle();

  std::filesystem::path table_;
  const Lock& lock_;
  std::set<unsigned> before_;  ///< The numbers of the managers.
  std::set<unsigned> after_;
  std::vector<std::filesystem::path> growing_;
  std::optional<Table> original_;
  std::optional<Table> draft_;
  PendingFolder work_;  ///< Goes before the draft does, so that casacore finds nothing to remove.
  std::filesystem::path draft_folder_;
};

}  // namespace skymodel::io::ms
