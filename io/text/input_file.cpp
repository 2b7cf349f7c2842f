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

std::size_t InputFile::stored_bytes_read() const {
  return gzoffset(file_.get());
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

}  // namespace skymodel::io
