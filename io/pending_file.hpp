#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "io/visibility_file.hpp"

namespace skymodel::io {

/// A hidden file beside a destination, which takes the destination's name only once it is
/// complete and on the disk. Otherwise it is removed: by the destructor, by a signal handler, or,
/// after a kill, by the next run to the same destination.
class PendingFile {
 public:
  /// Refuses at once if `expected_bytes` cannot fit on the disk.
  PendingFile(const Destination& destination, std::uintmax_t expected_bytes);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const std::filesystem::path& path() const { return path_; }

  void write(std::size_t offset, std::span<const char> bytes) const;

  /// Sends what has been written on its way to the disk, so that commit() has little to wait for.
  void start_flush() const;

  void commit();

  /// Removes the newest pending file. Safe in a signal handler.
  static void discard_current() noexcept;

 private:
  void check_destination() const;

  Destination destination_;
  std::filesystem::path target_;  ///< The destination, with links followed.
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace skymodel::io
