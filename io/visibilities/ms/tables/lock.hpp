#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/output/file_descriptor.hpp"

namespace skymodel::io::ms {

/// An open table.lock. To close a file is to drop every lock that casacore holds on it in this
/// process, so one that has such locks is put aside for the next LockFile, and not closed.
class LockFile {
 public:
  LockFile(const std::filesystem::path& path, int flags);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();

  const FileDescriptor& descriptor() const { return descriptor_; }

  /// Whether casacore or another LockFile has it open in this process.
  bool is_shared_here() const;

 private:
  int flags_;
  FileDescriptor descriptor_;
};

/// A table's lock, as casacore programs take and honour it. It is held here, because casacore
/// gives the right to write only to a table that it will then rewrite in place.
class Lock {
 public:
  /// Never waits. Readers exclude writers; a writer excludes all who have the table open.
  Lock(const std::filesystem::path& table, bool to_write);

  /// Throws where a writer's lock would be refused.
  void require_unshared() const;

  /// Whether someone else has the table open, or is waiting to open it.
  bool is_shared() const;

  /// table.lock also has the table's state: its numbers of rows and columns, and of changes.
  static std::string state_of(const std::filesystem::path& table);
  static bool has_state(const std::filesystem::path& table);
  /// With an empty state, casacore goes by table.dat alone.
  void set_state(std::string_view state) const;

 private:
  void unlink_from_copies(const std::filesystem::path& file);
  [[noreturn]] void fail_as_locked(bool to_write) const;
  int descriptor() const { return file_->descriptor(); }

  std::unique_ptr<LockFile> file_;
  /// The table.lock that was replaced. It stays locked, against a program that had just opened it.
  std::unique_ptr<LockFile> former_;
};

}  // namespace skymodel::io::ms
