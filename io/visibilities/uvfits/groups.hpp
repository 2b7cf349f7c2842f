#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include "core/base/fail.hpp"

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

/// Reads ranges of a file's bytes. Errors name the file.
class ByteReader {
 public:
  explicit ByteReader(const std::filesystem::path& path) : path_(path) {
    file_.rdbuf()->pubsetbuf(nullptr, 0);  // A buffer would read far more than a row's parameters.
    file_.open(path, std::ios::binary);
  }

  /// Valid until the next call.
  std::vector<char>& read(std::size_t offset, std::size_t count) {
    bytes_.resize(count);
    if (!file_.seekg(static_cast<std::streamoff>(offset)).read(bytes_.data(), std::ssize(bytes_))) {
      fail(ErrorKind::system, "{}: cannot read {} bytes at byte {}", path_.string(), count, offset);
    }
    return bytes_;
  }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  std::vector<char> bytes_;
};

}  // namespace skymodel::io::uvfits
