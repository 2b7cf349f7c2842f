#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/fail.hpp"
#include "io/text/input_file.hpp"

namespace skymodel::io {

struct Line {
  std::size_t number = 0;  ///< From 1.
  std::string_view text = {};
  bool has_ending = true;  ///< Only the last may have none.
};

/// Streams the lines of a UTF-8 text file, whether they end in LF, CRLF or CR. It drops a
/// byte-order mark, and refuses UTF-16, binary data and over-long lines.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 65'536;

  explicit LineReader(const std::filesystem::path& path);

  /// The text is valid until the next call.
  std::optional<Line> next();

 private:
  void refill(unsigned count);

  InputFile file_;
  std::string buffer_;
  std::size_t start_ = 0;
  std::size_t number_ = 0;
  bool at_end_ = false;
};

/// Like at_place() with a place such as "line 7", which is formatted only if `work` fails.
template <typename Work>
void at_numbered(std::string_view noun, std::size_t number, Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    fail(error, "{} {}: {}", noun, number, error.what());
  }
}

/// Calls `take` with each Line of a file, and puts its number in front of any Error.
template <typename Take>
void read_lines(const std::filesystem::path& path, Take take) {
  LineReader lines(path);
  while (const auto line = lines.next()) at_numbered("line", line->number, [&] { take(*line); });
}

}  // namespace skymodel::io
