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
/// byte-order mark, and refuses UTF-16, binary data, over-long lines and gzip that unpacks to far
/// more than any real text does.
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

/// For the end of an error: a sentence on any character in `line` that its user cannot see.
std::string_view note_on_characters(std::string_view line);

/// Runs `work`, and puts the line's number in front of any Error.
template <typename Work>
void at_line(const Line& line, Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    fail(error, "line {}: {}{}", line.number, error.what(), note_on_characters(line.text));
  }
}

/// Calls `take` with each Line of a file, at_line().
template <typename Take>
void read_lines(const std::filesystem::path& path, Take take) {
  LineReader lines(path);
  while (const auto line = lines.next()) at_line(*line, [&] { take(*line); });
}

}  // namespace skymodel::io
