#pragma once

#include <filesystem>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace skymodel::io {

/// Owns an open file. It is negative, with errno set, if the file could not be opened.
class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int value) : value_(value) {}
  FileDescriptor(const std::filesystem::path& path, int flags)
      : value_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}
  FileDescriptor(FileDescriptor&& other) noexcept : value_(std::exchange(other.value_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~FileDescriptor() {
    if (value_ >= 0) close(value_);
  }

  operator int() const { return value_; }

  /// Whether `path` still names this file.
  bool is_at(const std::filesystem::path& path) const {
    struct stat own = {};
    struct stat named = {};
    return fstat(value_, &own) == 0 && stat(path.c_str(), &named) == 0 &&
           own.st_dev == named.st_dev && own.st_ino == named.st_ino;
  }

  /// Only root may give a file away, but any member may keep its group.
  void copy_owner(const struct stat& from) const {
    if (fchown(value_, from.st_uid, from.st_gid) == 0) return;
    std::ignore = fchown(value_, static_cast<uid_t>(-1), from.st_gid);
  }

 private:
  int value_ = -1;
};

}  // namespace skymodel::io
