#pragma once

#include <filesystem>
#include <optional>

#include "io/output/file_descriptor.hpp"
#include "io/output/removed_on_signal.hpp"

namespace skymodel::io {

/// Keeps other runs from writing a file, which need not exist yet. An output replaces its file by a
/// rename, so the lock is on a hidden file beside it. One that a kill leaves behind holds no lock.
///
/// Nothing is locked on a file system without locks, or in a folder that takes no new file.
class OutputLock {
 public:
  /// Waits at most `seconds` for another run to finish. Leave them out if a command has no --wait.
  explicit OutputLock(std::filesystem::path output, std::optional<double> seconds = {});
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

  /// Throws if a run holds the lock. It writes nothing.
  static void require_free(const std::filesystem::path& output);

  /// For an output that is about to be read too. Other programs know nothing of the lock, so
  /// require_unchanged() throws if one has written to the file since this call.
  void watch_for_changes();
  void require_unchanged() const;

  /// The hidden file. Every name of the output, through any symbolic links, gives the same.
  static std::filesystem::path file_for(const std::filesystem::path& output);

  /// Removes a lock's file if its run is dead. Safe in a signal handler.
  static void discard_if_abandoned(const char* file) noexcept;

 private:
  void take(bool can_wait);

  std::filesystem::path output_;
  std::filesystem::path path_;
  FileDescriptor descriptor_;
  std::optional<struct stat> watched_;
  std::optional<RemovedOnSignal> removal_;
};

}  // namespace skymodel::io
