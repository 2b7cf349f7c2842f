#include "io/visibilities/ms/tables/lock.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/fail.hpp"
#include "io/output/pending_folder.hpp"

namespace skymodel::io::ms {
namespace {

// casacore locks one byte of table.lock to read or write, and shares the next while it is open.
constexpr off_t access_byte = 0;
constexpr off_t presence_byte = 1;

// After a list of waiting processes, the state's length and then the state.
constexpr off_t state_offset = 260;
constexpr std::size_t length_bytes = 4;

struct flock request_for(off_t byte, short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
}

/// The process that holds a conflicting lock, which is not positive if it cannot be told.
std::optional<pid_t> holder_of(int descriptor, off_t byte, short type) {
  struct flock request = request_for(byte, type);
  if (fcntl(descriptor, F_OFD_GETLK, &request) != 0 || request.l_type == F_UNLCK) return {};
  return request.l_pid;
}

/// Like casacore, this goes on where the file system has no locks. Unlike its locks, these outlast
/// the closing of another descriptor of the file.
bool try_lock(int descriptor, off_t byte, short type) {
  struct flock request = request_for(byte, type);
  return fcntl(descriptor, F_OFD_SETLK, &request) == 0 || (errno != EAGAIN && errno != EACCES);
}

using FileId = std::pair<dev_t, ino_t>;

FileId id_of(int descriptor) {
  struct stat status = {};
  fstat(descriptor, &status);
  return {status.st_dev, status.st_ino};
}

bool is_open_in_casacore_here(int descriptor) {
  return holder_of(descriptor, presence_byte, F_WRLCK) == getpid();
}

struct LockFiles {
  std::mutex mutex;
  std::multiset<FileId> in_use;
  std::multimap<std::pair<FileId, int>, FileDescriptor> put_aside;  ///< By their flags too.
};

LockFiles& lock_files() {
  static LockFiles files;
  return files;
}

}  // namespace

LockFile::LockFile(const std::filesystem::path& path, int flags) : flags_(flags) {
  LockFiles& files = lock_files();
  const std::scoped_lock guard(files.mutex);
  if (struct stat status = {}; stat(path.c_str(), &status) == 0) {
    auto known = files.put_aside.extract({{status.st_dev, status.st_ino}, flags});
    if (known) descriptor_ = std::move(known.mapped());
  }
  if (descriptor_ < 0) descriptor_ = {path, flags};
  if (descriptor_ >= 0) files.in_use.insert(id_of(descriptor_));
}

LockFile::~LockFile() {
  if (descriptor_ < 0) return;
  LockFiles& files = lock_files();
  const std::scoped_lock guard(files.mutex);
  const FileId id = id_of(descriptor_);
  files.in_use.extract(id);
  if (!is_open_in_casacore_here(descriptor_)) return;
  for (const off_t byte : {access_byte, presence_byte}) try_lock(descriptor_, byte, F_UNLCK);
  files.put_aside.emplace(std::pair(id, flags_), std::move(descriptor_));
}

bool LockFile::is_shared_here() const {
  const std::scoped_lock guard(lock_files().mutex);
  return lock_files().in_use.count(id_of(descriptor_)) > 1 || is_open_in_casacore_here(descriptor_);
}

Lock::Lock(const std::filesystem::path& table, bool to_write)
    : file_(std::make_unique<LockFile>(table / "table.lock",
                                       to_write ? O_RDWR | O_CREAT : O_RDONLY)) {
  if (descriptor() < 0) {
    if (!to_write) return;
    fail(ErrorKind::system, "cannot write to its table.lock: {}", std::strerror(errno));
  }
  const short type = to_write ? F_WRLCK : F_RDLCK;
  if (!try_lock(descriptor(), presence_byte, F_RDLCK) ||
      !try_lock(descriptor(), access_byte, type) || (to_write && is_shared())) {
    fail_as_locked(to_write);
  }
  if (to_write) unlink_from_copies(table / "table.lock");
}

void Lock::fail_as_locked(bool to_write) const {
  const std::string_view state = to_write ? "has it open" : "is writing to it";
  if (file_->is_shared_here()) {
    fail(cause::locked, "this very process {}; close the table or file that it opened first",
         state);
  }
  const pid_t holder = holder_of(descriptor(), presence_byte, F_WRLCK).value_or(0);
  fail(cause::locked,
       "another program{} {}; let it finish, close the table there, or give --wait SECONDS",
       holder > 0 ? fmt::format(" (process {})", holder) : "", state);
}

void Lock::require_unshared() const {
  if (is_shared()) fail_as_locked(true);
}

/// table.lock is the one file that is written in place, which would damage a copy of the table that
/// is made of links. So it is replaced by a file of its own, which is locked before it appears.
void Lock::unlink_from_copies(const std::filesystem::path& file) {
  struct stat old = {};
  if (fstat(descriptor(), &old) == 0 && old.st_nlink <= 1 && !is_symlink(file)) return;
  const PendingFolder work(file.parent_path());
  const std::filesystem::path own = work.path() / file.filename();
  copy_file(file, own);
  former_ = std::exchange(file_, std::make_unique<LockFile>(own, O_RDWR));
  if (descriptor() < 0 || !try_lock(descriptor(), presence_byte, F_RDLCK) ||
      !try_lock(descriptor(), access_byte, F_WRLCK) || fsync(descriptor()) != 0) {
    fail(ErrorKind::system, "cannot replace its table.lock, which is a link: {}",
         std::strerror(errno));
  }
  file_->descriptor().copy_owner(old);
  std::filesystem::rename(own, file);
}

bool Lock::is_shared() const {
  return holder_of(descriptor(), presence_byte, F_WRLCK).has_value();
}

std::string Lock::state_of(const std::filesystem::path& table) {
  std::ifstream file(table / "table.lock", std::ios::binary);
  file.seekg(state_offset);
  return {std::istreambuf_iterator<char>(file), {}};
}

bool Lock::has_state(const std::filesystem::path& table) {
  return state_of(table).find_first_not_of('\0') < length_bytes;
}

void Lock::set_state(std::string_view state) const {
  if (state.empty()) state = {"\0\0\0\0", length_bytes};
  if (pwrite(descriptor(), state.data(), state.size(), state_offset) != std::ssize(state) ||
      fsync(descriptor()) != 0) {
    fail(ErrorKind::system, "cannot write to its table.lock: {}", std::strerror(errno));
  }
}

}  // namespace skymodel::io::ms
