#include "io/visibilities/ms/lock.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <optional>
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

[[noreturn]] void fail_as_locked(int descriptor, bool to_write) {
  const pid_t holder = holder_of(descriptor, presence_byte, F_WRLCK).value_or(0);
  fail(cause::locked, "another program{} {}; let it finish, or close the table there",
       holder > 0 ? fmt::format(" (process {})", holder) : "",
       to_write ? "has it open" : "is writing to it");
}

}  // namespace

Lock::Lock(const std::filesystem::path& table, bool to_write)
    : descriptor_(table / "table.lock", to_write ? O_RDWR | O_CREAT : O_RDONLY) {
  if (descriptor_ < 0) {
    if (!to_write) return;
    fail(ErrorKind::system, "cannot write to its table.lock: {}", std::strerror(errno));
  }
  const short type = to_write ? F_WRLCK : F_RDLCK;
  if (try_lock(descriptor_, presence_byte, F_RDLCK) && try_lock(descriptor_, access_byte, type) &&
      !(to_write && is_shared())) {
    if (to_write) unlink_from_copies(table / "table.lock");
    return;
  }
  fail_as_locked(descriptor_, to_write);
}

void Lock::require_unshared() const {
  if (is_shared()) fail_as_locked(descriptor_, true);
}

/// table.lock is the one file that is written in place, which would damage a copy of the table that
/// is made of links. So it is replaced by a file of its own, which is locked before it appears.
void Lock::unlink_from_copies(const std::filesystem::path& file) {
  struct stat old = {};
  if (fstat(descriptor_, &old) == 0 && old.st_nlink <= 1 && !is_symlink(file)) return;
  const PendingFolder work(file.parent_path());
  const std::filesystem::path own = work.path() / file.filename();
  copy_file(file, own);
  former_ = std::exchange(descriptor_, FileDescriptor(own, O_RDWR));
  if (descriptor_ < 0 || !try_lock(descriptor_, presence_byte, F_RDLCK) ||
      !try_lock(descriptor_, access_byte, F_WRLCK) || fsync(descriptor_) != 0) {
    fail(ErrorKind::system, "cannot replace its table.lock, which is a link: {}",
         std::strerror(errno));
  }
  descriptor_.copy_owner(old);
  std::filesystem::rename(own, file);
}

bool Lock::is_shared() const {
  return holder_of(descriptor_, presence_byte, F_WRLCK).has_value();
}

std::string Lock::state_of(const std::filesystem::path& table) {
  std::ifstream file(table / "table.lock", std::ios::binary);
  file.seekg(state_offset);
  return {std::istreambuf_iterator<char>(file), {}};
}

void Lock::set_state(std::string_view state) const {
  if (state.empty()) state = {"\0\0\0\0", length_bytes};
  if (pwrite(descriptor_, state.data(), state.size(), state_offset) != std::ssize(state) ||
      fsync(descriptor_) != 0) {
    fail(ErrorKind::system, "cannot write to its table.lock: {}", std::strerror(errno));
  }
}

}  // namespace skymodel::io::ms
