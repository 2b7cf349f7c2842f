#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct gzFile_s;

namespace skymodel::io {

/// The bytes of a regular file, unpacked if it is gzip. A damaged gzip stream is an Error.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  bool compressed() const;

  /// How far into the file, as it is stored, reading has come.
  std::size_t stored_bytes_read() const;

  /// Appends the next `count` bytes, or as many as are left. False if there were none.
  bool append_to(std::string& bytes, unsigned count);

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

}  // namespace skymodel::io
