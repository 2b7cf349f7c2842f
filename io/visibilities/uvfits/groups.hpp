#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/base/fail.hpp"
#include "io/output/file_descriptor.hpp"

namespace skymodel::io::uvfits {

inline constexpr std::size_t card_bytes = 80;
inline constexpr std::size_t record_bytes = 2880;

/// The big-endian numbers of one row, where they lie.
template <typename Real>
class Group {
 public:
  explicit Group(char* bytes) : bytes_(bytes) {}

  Real operator[](std::size_t index) const {
    Word word = 0;
    std::memcpy(&word, bytes_ + index * sizeof word, sizeof word);
    return std::bit_cast<Real>(reordered(word));
  }

  void set(std::size_t index, Real value) const {
    const Word word = reordered(std::bit_cast<Word>(value));
    std::memcpy(bytes_ + index * sizeof word, &word, sizeof word);
  }

 private:
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  static Word reordered(Word word) {
    if constexpr (std::endian::native == std::endian::big) {
      return word;
    } else if constexpr (sizeof word == 4) {
      return __builtin_bswap32(word);
    } else {
      return __builtin_bswap64(word);
    }
  }

  char* bytes_;
};

/// Reads ranges of a file's bytes. Errors name the file. It keeps to one file, even once another
/// run has put a new one in its place.
class ByteReader {
 public:
  explicit ByteReader(const std::filesystem::path& path)
      : path_(path), file_(std::make_shared<FileDescriptor>(path, O_RDONLY)) {
    if (*file_ < 0) fail(cause::of_errno(), "cannot open it: {}", std::strerror(errno));
  }

  bool is_replaced() const { return !file_->is_at(path_); }
  std::size_t size() const { return lseek(*file_, 0, SEEK_END); }
  /// With no buffer yet.
  ByteReader another() const { return {path_, file_}; }

  /// Valid until the next call.
  std::vector<char>& read(std::size_t offset, std::size_t count) {
    bytes_.resize(count);
    for (std::size_t done = 0; done < count;) {
      const ssize_t more =
          pread(*file_, &bytes_[done], count - done, static_cast<off_t>(offset + done));
      if (more <= 0) {
        fail(ErrorKind::system, "{}: cannot read {} bytes at byte {}", path_.string(), count,
             offset);
      }
      done += more;
    }
    return bytes_;
  }

 private:
  ByteReader(std::filesystem::path path, std::shared_ptr<const FileDescriptor> file)
      : path_(std::move(path)), file_(std::move(file)) {}

  std::filesystem::path path_;
  std::shared_ptr<const FileDescriptor> file_;
  std::vector<char> bytes_;
};

}  // namespace skymodel::io::uvfits
