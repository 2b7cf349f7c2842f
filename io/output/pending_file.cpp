#include "io/output/pending_file.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>
#include <random>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/fail.hpp"

namespace skymodel::io {
namespace {

namespace fs = std::filesystem;

std::atomic<const char*> owners_lock = nullptr;  // Of the PendingPart, if there is one.

constexpr std::size_t tag_digits = 8;

[[noreturn]] void fail_to(std::string_view action, const fs::path& path) {
  fail(cause::of_errno(), "{}: cannot {}: {}", path.string(), action, std::strerror(errno));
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
    const FileDescriptor descriptor(entry, O_RDWR | O_NOFOLLOW);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
  }
}

void sync_folder(const fs::path& folder) {
  const FileDescriptor descriptor(folder, O_RDONLY | O_DIRECTORY);
  if (descriptor >= 0) fsync(descriptor);
}

void write_at(int descriptor, std::size_t offset, std::span<const char> bytes,
              const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) fail_to("write it", name);
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void start_flushing(int descriptor) {
  sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
  // Nothing will read these pages soon, and reusing them is cheaper than finding new ones.
  posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

fs::path target_of(const Destination& destination) {
  return fs::weakly_canonical(fs::absolute(destination.path));
}

void require_replaceable(const Destination& destination, const fs::path& target) {
  const std::string name = destination.path.string();
  std::error_code missing;
  const fs::file_status status = fs::status(target, missing);
  if (!fs::exists(status)) {
    if (!target.has_filename())
      fail(ErrorKind::system, "{}: this names a folder, not a file", name);
    return;
  }
  if (!fs::is_regular_file(status)) {
    fail(ErrorKind::system, "{}: this exists and is not a plain file; name another output", name);
  }
  if (!destination.overwrite) {
    fail(cause::exists, "{}: this file exists; give --force to overwrite it", name);
  }
  // A rename would succeed, but the owner made the file read-only to keep it.
  if (access(target.c_str(), W_OK) != 0) fail_to("replace it", destination.path);
}

void require_space(const Destination& destination, const fs::path& target, std::uintmax_t bytes) {
  std::error_code unknown;
  const fs::space_info disk = fs::space(target.parent_path(), unknown);
  if (unknown || disk.capacity == 0 || disk.available >= bytes) return;
  fail(cause::no_space, "{}: no space left on the disk: it needs {:.4g} MB and {:.4g} MB is free",
       destination.path.string(), static_cast<double>(bytes) / 1e6,
       static_cast<double>(disk.available) / 1e6);
}

}  // namespace

void PendingFile::check(const Destination& destination, std::uintmax_t expected_bytes) {
  const fs::path target = target_of(destination);
  require_replaceable(destination, target);
  require_space(destination, target, expected_bytes);
  if (access(target.parent_path().c_str(), W_OK | X_OK) != 0) {
    fail_to("write in its folder", destination.path);
  }
  if (!destination.lock) OutputLock::require_free(destination.path);
}

PendingFile::PendingFile(const Destination& destination, std::uintmax_t expected_bytes)
    : destination_(destination), target_(target_of(destination)) {
  if (!destination_.lock) destination_.lock = std::make_shared<OutputLock>(destination.path);
  require_replaceable(destination_, target_);
  remove_abandoned(target_);
  require_space(destination_, target_, expected_bytes);

  path_ = target_.parent_path() /
          fmt::format("{}{:0{}x}", pending_prefix(target_), std::random_device()(), tag_digits);
  descriptor_ = {path_, O_RDWR | O_CREAT | O_EXCL};
  if (descriptor_ < 0) fail_to("write in its folder", destination.path);
  flock(descriptor_, LOCK_EX | LOCK_NB);
  removal_.emplace(path_);
}

PendingFile::~PendingFile() {
  unlink(path_.c_str());  // Already gone after commit().
}

void PendingFile::allow_readers() const {
  flock(descriptor_, LOCK_SH | LOCK_NB);
}

void PendingFile::write(std::size_t offset, std::span<const char> bytes) const {
  write_at(descriptor_, offset, bytes, destination_.path);
}

void PendingFile::fail_to_write() const {
  fail_to("write it", destination_.path);
}

void PendingFile::read(std::size_t offset, std::span<char> bytes) const {
  errno = EIO;  // If it is too short.
  if (pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) !=
      std::ssize(bytes)) {
    fail_to("read it back", destination_.path);
  }
}

void PendingFile::extend_to(std::size_t bytes) const {
  if (file_size(path_) < bytes && ftruncate(descriptor_, static_cast<off_t>(bytes)) != 0) {
    fail_to("write it", destination_.path);
  }
}

void PendingFile::start_flush() const {
  start_flushing(descriptor_);
}

void PendingFile::check_boundaries() const {
  if (boundaries_.empty()) return;
  posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);  // So that the server answers.
  for (const Boundary& boundary : boundaries_) {
    Boundary found;
    read(boundary.offset, {found.bytes.data(), boundary.count});
    if (found.bytes == boundary.bytes) continue;
    fail(ErrorKind::system,
         "{}: byte {} on does not read back as a rank wrote it, so no output was kept; several "
         "ranks need a file system that lets them write to one file",
         destination_.path.string(), boundary.offset);
  }
}

void PendingFile::commit() {
  if (struct stat old = {}; stat(target_.c_str(), &old) == 0) {
    descriptor_.copy_owner(old);
    fchmod(descriptor_, old.st_mode & 07777);
  }
  if (fsync(descriptor_) != 0) fail_to("write it", destination_.path);
  check_boundaries();
  require_replaceable(destination_, target_);
  destination_.lock->require_unchanged();
  if (rename(path_.c_str(), target_.c_str()) != 0) fail_to("name it", destination_.path);
  sync_folder(target_.parent_path());
}

void PendingFile::discard_current() noexcept {
  RemovedOnSignal::remove_all();
  if (const char* lock = owners_lock) OutputLock::discard_if_abandoned(lock);
}

// Opened to write only, or NFS would read whole pages to fill, and write the others' bytes back.
PendingPart::PendingPart(const PendingOutput& pending, fs::path name)
    : path_(pending.path),
      name_(std::move(name)),
      lock_(OutputLock::file_for(name_)),
      start_(pending.offset),
      descriptor_(path_, O_WRONLY) {
  if (descriptor_ < 0) fail_to("write it", name_);
  owners_lock = lock_.c_str();
}

PendingPart::~PendingPart() {
  owners_lock = nullptr;
}

void PendingPart::write(std::size_t offset, std::span<const char> bytes) {
  offset += start_;
  write_at(descriptor_, offset, bytes, name_);

  const auto boundary_at = [&](std::size_t first, std::size_t count) {
    Boundary boundary = {offset + first, count};
    std::ranges::copy(bytes.subspan(first, count), boundary.bytes.begin());
    return boundary;
  };
  constexpr std::size_t most_boundaries = 32;
  const std::size_t count = std::min(bytes.size(), latest_.bytes.size());
  if (offset != latest_.offset + latest_.count && boundaries_.size() < most_boundaries) {
    boundaries_.insert(boundaries_.end(), {latest_, boundary_at(0, count)});
  }
  latest_ = boundary_at(bytes.size() - count, count);
}

void PendingPart::start_flush() const {
  start_flushing(descriptor_);
}

std::vector<Boundary> PendingPart::close() {
  if (fsync(descriptor_) != 0) fail_to("write it", name_);
  boundaries_.push_back(latest_);
  return boundaries_;
}

}  // namespace skymodel::io
