#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "io/output/file_descriptor.hpp"

namespace skymodel::io {

/// A nameless file in TMPDIR, for predictions that the memory cannot hold.
class ScratchFile {
 public:
  /// The free bytes in TMPDIR. None if it cannot be written, or is itself in memory.
  static std::size_t free_space();

  /// Claims the space now.
  explicit ScratchFile(std::size_t bytes);

  std::size_t size() const { return size_; }

  void read(std::size_t offset, std::span<char> bytes) const;
  void write(std::size_t offset, std::span<const char> bytes) const;

  /// All of it, as memory that may outlive this object.
  std::shared_ptr<void> map() const;

 private:
  void check(int error) const;

  std::size_t size_;
  std::filesystem::path folder_ = std::filesystem::temp_directory_path();
  FileDescriptor file_;
};

}  // namespace skymodel::io
