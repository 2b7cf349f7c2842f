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

  /// Appends the next `count` bytes, or as many as are left. False if there were none.
  bool append_to(std::string& bytes, unsigned count);

  /// The same, but it refuses gzip that unpacks to far more than any real text does.
  bool append_text_to(std::string& bytes, unsigned count);

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

/// For text that is parsed as a whole. It refuses more than a limit.
std::string read_whole_text(const std::filesystem::path& path);

}  // namespace skymodel::io
