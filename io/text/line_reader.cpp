#include "io/text/line_reader.hpp"

#include <cstring>

#include "core/base/fail.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

std::string_view note_on_characters(std::string_view line) {
  if (contains(line, "\u00A0") || contains(line, "\u202F")) {
    return ". The line holds a no-break space; make each a plain one, or none within a number";
  }
  return contains(line, byte_order_mark)
             ? ". The line holds a byte-order mark, as when files are joined; remove it"
             : "";
}

LineReader::LineReader(const std::filesystem::path& path) : file_(path) {
  refill(4096);
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) {
    fail(ErrorKind::unsupported, "the text is UTF-16 or UTF-32; save it as UTF-8");
  }
  if (buffer_.starts_with(byte_order_mark)) start_ = byte_order_mark.size();
}

void LineReader::refill(unsigned count) {
  buffer_.erase(0, start_);
  start_ = 0;
  const std::size_t kept = buffer_.size();
  file_.append_text_to(buffer_, count);
  at_end_ = buffer_.size() < kept + count;
}

std::optional<Line> LineReader::next() {
  // The longest line and its CRLF are then in the buffer, whole.
  if (!at_end_ && buffer_.size() - start_ < longest_line + 2) refill(4 * longest_line);
  std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return {};

  // This stops at a zero byte too, and so at the end of the buffer.
  Line line{++number_, rest.substr(0, std::strcspn(&buffer_[start_], "\r\n"))};
  rest.remove_prefix(line.text.size());
  if (rest.starts_with('\0')) {
    fail(ErrorKind::input,
         "line {} holds a zero byte, so this is binary data or UTF-16; save it as UTF-8", number_);
  }
  if (line.text.size() > longest_line) {
    fail(ErrorKind::input, "line {} is longer than {} bytes, the limit; is this the right file?",
         number_, longest_line);
  }
  start_ += line.text.size();
  line.has_ending = !rest.empty();
  if (line.has_ending) start_ += rest.starts_with("\r\n") ? 2 : 1;
  return line;
}

}  // namespace skymodel::io
