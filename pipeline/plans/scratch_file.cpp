#include "pipeline/plans/scratch_file.hpp"

#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/base/fail.hpp"

namespace skymodel::io {
namespace {

/// Repeats pread or pwrite until it has moved all the bytes. Returns any error's number.
template <typename Byte>
int transfer_all(const auto& call, int file, std::size_t offset, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t moved = call(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return moved < 0 ? errno : EIO;
    offset += moved;
    bytes = bytes.subspan(moved);
  }
  return 0;
}

}  // namespace

std::size_t ScratchFile::free_space() {
  std::error_code missing;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(missing);
  struct statfs disk = {};
  if (missing || access(folder.c_str(), W_OK) != 0 || statfs(folder.c_str(), &disk) != 0) return 0;
  return disk.f_type == TMPFS_MAGIC ? 0 : disk.f_bavail * disk.f_bsize;
}

ScratchFile::ScratchFile(std::size_t bytes) : size_(bytes) {
  std::string name = folder_ / "skymodel-XXXXXX";
  file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  check(file_ < 0 ? errno : 0);
  unlink(name.c_str());
  // In a mapped file, a full disk would later be a signal and not an error.
  check(posix_fallocate(file_, 0, static_cast<off_t>(bytes)));
}

void ScratchFile::read(std::size_t offset, std::span<char> bytes) const {
  check(transfer_all(pread, file_, offset, bytes));
}

void ScratchFile::write(std::size_t offset, std::span<const char> bytes) const {
  check(transfer_all(pwrite, file_, offset, bytes));
}

std::shared_ptr<void> ScratchFile::map() const {
  void* const start = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  check(start == MAP_FAILED ? errno : 0);
  return {start, [bytes = size_](void* mapped) { munmap(mapped, bytes); }};
}

void ScratchFile::check(int error) const {
  if (error == 0) return;
  fail(ErrorKind::system,
       "{}: cannot hold {} MiB of predictions: {}; set TMPDIR to a folder that can",
       folder_.string(), (size_ >> 20) + 1, std::strerror(error));
}

}  // namespace skymodel::io
