#include "io/pending_file.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <random>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/fail.hpp"

namespace skymodel::io {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> current_path = nullptr;

constexpr std::size_t tag_digits = 8;

[[noreturn]] void fail_to(std::string_view action, const fs::path& path) {
  fail(ErrorKind::system, "{}: cannot {}: {}", path.string(), action, std::strerror(errno));
}

std::string pending_prefix(const fs::path& target) {
  constexpr std::size_t longest_name = 200;
  return fmt::format(".{}.partial-", target.filename().string().substr(0, longest_name));
}

/// A live run holds a lock on its pending file, so any that can be locked was left by a dead one.
void remove_abandoned(const fs::path& target) {
  const std::string prefix = pending_prefix(target);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(target.parent_path(), unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || name.size() != prefix.size() + tag_digits) continue;
    const int descriptor = open(entry.path().c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (descriptor < 0) continue;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
    close(descriptor);
  }
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

PendingFile::PendingFile(const Destination& destination, std::uintmax_t expected_bytes)
    : destination_(destination), target_(fs::weakly_canonical(fs::absolute(destination.path))) {
  check_destination();
  remove_abandoned(target_);

  std::error_code unknown;
  const fs::space_info disk = fs::space(target_.parent_path(), unknown);
  if (!unknown && disk.capacity > 0 && disk.available < expected_bytes) {
    fail(ErrorKind::system,
         "{}: no space left on the disk: it needs {:.4g} MB and {:.4g} MB is free",
         destination.path.string(), static_cast<double>(expected_bytes) / 1e6,
         static_cast<double>(disk.available) / 1e6);
  }

  path_ = target_.parent_path() /
          fmt::format("{}{:0{}x}", pending_prefix(target_), std::random_device()(), tag_digits);
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail_to("write in its folder", destination.path);
  flock(descriptor_, LOCK_EX | LOCK_NB);
  current_path = path_.c_str();
}

PendingFile::~PendingFile() {
  const char* mine = path_.c_str();
  unlink(mine);  // Already gone after commit().
  current_path.compare_exchange_strong(mine, nullptr);
  close(descriptor_);
}

void PendingFile::check_destination() const {
  const std::string name = destination_.path.string();
  std::error_code missing;
  const fs::file_status status = fs::status(target_, missing);
  if (!fs::exists(status)) {
    if (!target_.has_filename())
      fail(ErrorKind::system, "{}: this names a folder, not a file", name);
    return;
  }
  if (!fs::is_regular_file(status)) {
    fail(ErrorKind::system, "{}: this exists and is not a plain file; name another output", name);
  }
  if (!destination_.overwrite) {
    fail(ErrorKind::system, "{}: this file exists; give --force to overwrite it", name);
  }
  // A rename would succeed, but the owner made the file read-only to keep it.
  if (access(target_.c_str(), W_OK) != 0) fail_to("replace it", destination_.path);
}

void PendingFile::write(std::size_t offset, std::span<const char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) fail_to("write it", destination_.path);
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void PendingFile::start_flush() const {
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  // Nothing will read these pages soon, and reusing them is cheaper than finding new ones.
  posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

void PendingFile::commit() {
  if (struct stat old = {}; stat(target_.c_str(), &old) == 0) {
    // Only root may give a file away, but any member may keep its group.
    if (fchown(descriptor_, old.st_uid, old.st_gid) != 0) {
      std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
    }
    fchmod(descriptor_, old.st_mode & 07777);
  }
  if (fsync(descriptor_) != 0) fail_to("write it", destination_.path);
  check_destination();
  if (rename(path_.c_str(), target_.c_str()) != 0) fail_to("name it", destination_.path);
  sync_folder(target_.parent_path());
}

void PendingFile::discard_current() noexcept {
  if (const char* path = current_path) unlink(path);
}

}  // namespace skymodel::io
