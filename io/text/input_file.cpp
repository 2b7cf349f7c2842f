#include "io/text/input_file.hpp"

#include <cerrno>
#include <system_error>

#include <zlib.h>

#include "core/base/fail.hpp"

namespace skymodel::io {
namespace {

[[noreturn]] void cannot_read(const std::error_code& why) {
  fail(cause::of_errno(why.value()), "cannot read the file: {}; check the path and its permissions",
       why.message());
}

gzFile open_regular_file(const std::filesystem::path& path) {
  std::error_code why;
  const auto status = std::filesystem::status(path, why);
  if (why) cannot_read(why);
  if (is_directory(status)) fail(ErrorKind::input, "this is a folder; name a file");
  // A model is opened more than once, and opening a pipe may wait for ever.
  if (!is_regular_file(status)) {
    fail(ErrorKind::input, "this is a pipe or a device; save its content to a regular file");
  }
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) cannot_read({errno, std::generic_category()});
  return file;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path) : file_(open_regular_file(path), gzclose) {}

bool InputFile::compressed() const {
  return gzdirect(file_.get()) == 0;
}

bool InputFile::append_to(std::string& bytes, unsigned count) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count);
  const int received = gzread(file_.get(), bytes.data() + before, count);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) cannot_read({errno, std::generic_category()});
  if (status != Z_OK) {
    fail(ErrorKind::input, "the gzip stream is {}; copy or download the file again",
         status == Z_BUF_ERROR ? "truncated" : "damaged");
  }
  bytes.resize(before + received);
  return received > 0;
}

bool InputFile::append_text_to(std::string& bytes, unsigned count) {
  // Catalogues shrink by a factor of 3 to 30, and gzip can reach 1000.
  constexpr long freely_unpacked_mib = 32;
  constexpr long highest_compression = 100;
  const bool any = append_to(bytes, count);
  const long unpacked = gztell(file_.get());
  if (unpacked > freely_unpacked_mib << 20 && compressed() &&
      unpacked > highest_compression * gzoffset(file_.get())) {
    fail(ErrorKind::unsupported,
         "it unpacks to over {} MiB, and to over {} times its size, which is the limit; gunzip it "
         "first",
         freely_unpacked_mib, highest_compression);
  }
  return any;
}

std::string read_whole_text(const std::filesystem::path& path) {
  constexpr std::size_t largest_gib = 2;
  InputFile file(path);
  const std::size_t stored = file_size(path);
  std::string text;
  do {
    if (std::max(text.size(), stored) > largest_gib << 30)
      fail(ErrorKind::unsupported,
           "it is over {} GiB, the limit for its format; split it up, or save it as FITS",
           largest_gib);
  } while (file.append_text_to(text, 1 << 16));
  return text;
}

}  // namespace skymodel::io
