#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "io/output/file_descriptor.hpp"
#include "io/output/output_lock.hpp"
#include "io/visibilities/visibility_file.hpp"

namespace skymodel::io {

/// A few bytes that one process wrote beside another's, where a file system that does not keep its
/// clients in step would lose some.
struct Boundary {
  std::size_t offset = 0;
  std::size_t count = 0;
  std::array<char, 16> bytes = {};
};

/// A hidden file beside a destination, which takes the destination's name only once it is
/// complete and on the disk. Otherwise it is removed: by the destructor, by a signal handler, or,
/// after a kill, by the next run to the same destination. That is locked meanwhile.
class PendingFile {
 public:
  /// Refuses at once if `expected_bytes` cannot fit on the disk.
  PendingFile(const Destination& destination, std::uintmax_t expected_bytes);
  ~PendingFile();

  /// Throws what the constructor would, without writing.
  static void check(const Destination& destination, std::uintmax_t expected_bytes);

  const std::filesystem::path& path() const { return path_; }
  /// Another name for it, for a library that cannot take a long one.
  std::string short_path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

  /// HDF5 would otherwise refuse to open it for reading.
  void allow_readers() const;

  void write(std::size_t offset, std::span<const char> bytes) const;

  /// For a library that writes to path(), when it has failed and set errno.
  [[noreturn]] void fail_to_write() const;

  void read(std::size_t offset, std::span<char> bytes) const;

  /// Makes it at least this long. A network file system's client takes what lies past the end for
  /// zeros, and may write those over another's bytes.
  void extend_to(std::size_t bytes) const;

  /// commit() will refuse a file that does not have these.
  void expect(std::vector<Boundary> boundaries) { boundaries_ = std::move(boundaries); }

  /// Sends what has been written on its way to the disk, so that commit() has little to wait for.
  void start_flush() const;

  void commit();

  /// Removes every pending file and lock. Safe in a signal handler.
  static void discard_current() noexcept;

 private:
  void check_boundaries() const;

  Destination destination_;
  std::filesystem::path target_;  ///< The destination, with links followed.
  std::filesystem::path path_;
  FileDescriptor descriptor_;
  std::vector<Boundary> boundaries_;
  std::optional<RemovedOnSignal> removal_;
};

/// One process's way into a PendingFile that several write, each to bytes of its own. A signal
/// handler here removes the file and its lock too, in case its owner was killed outright.
class PendingPart {
 public:
  /// `name` is for messages.
  PendingPart(const PendingOutput& pending, std::filesystem::path name);
  ~PendingPart();

  /// `offset` is from the first row.
  void write(std::size_t offset, std::span<const char> bytes);
  void start_flush() const;

  /// Waits until all is on the disk, and returns the first boundaries and the last.
  std::vector<Boundary> close();

 private:
  std::filesystem::path path_;
  std::filesystem::path name_;
  std::filesystem::path lock_;
  std::size_t start_;
  FileDescriptor descriptor_;
  RemovedOnSignal removal_{path_};
  std::vector<Boundary> boundaries_;
  Boundary latest_;  ///< The end of the last write.
};

}  // namespace skymodel::io
