#include "io/output/output_lock.hpp"

#include <cerrno>
#include <tuple>

#include <sys/file.h>

#include "core/base/fail.hpp"
#include "io/output/waiting.hpp"

namespace skymodel::io {
namespace {

void lock_or_fail(int descriptor, int kind, const std::filesystem::path& output, bool can_wait) {
  if (flock(descriptor, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  fail(cause::locked, "{}: another run is writing this file; let it finish{}", output.string(),
       can_wait ? ", or give --wait SECONDS" : "");
}

auto version_of(const struct stat& file) {
  return std::tuple(file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

}  // namespace

OutputLock::OutputLock(std::filesystem::path output, std::optional<double> seconds)
    : output_(std::move(output)), path_(file_for(output_)) {
  retry_while_locked(seconds.value_or(0), [&] { take(seconds.has_value()); });
  if (descriptor_ >= 0) removal_.emplace(path_);
}

OutputLock::~OutputLock() {
  removal_.reset();
  if (descriptor_.is_at(path_)) unlink(path_.c_str());
}

void OutputLock::take(bool can_wait) {
  // A run removes the file before it lets go, so one that was opened in between locks nothing.
  while (!descriptor_.is_at(path_)) {
    FileDescriptor file(path_, O_RDWR | O_CREAT | O_NOFOLLOW);
    // Another user's run made it. Only NFS needs more than this to lock it.
    if (file < 0) file = {path_, O_RDONLY | O_NOFOLLOW};
    if (file < 0) return;
    lock_or_fail(file, LOCK_EX, output_, can_wait);
    descriptor_ = std::move(file);
  }
}

void OutputLock::require_free(const std::filesystem::path& output) {
  lock_or_fail(FileDescriptor(file_for(output), O_RDONLY | O_NOFOLLOW), LOCK_SH, output, true);
}

void OutputLock::watch_for_changes() {
  if (struct stat file = {}; stat(output_.c_str(), &file) == 0) watched_ = file;
}

void OutputLock::require_unchanged() const {
  struct stat now = {};
  if (!watched_ || (stat(output_.c_str(), &now) == 0 && version_of(now) == version_of(*watched_))) {
    return;
  }
  fail(cause::locked,
       "{}: another program changed this file during the run, so it was not replaced; run again",
       output_.string());
}

std::filesystem::path OutputLock::file_for(const std::filesystem::path& output) {
  constexpr std::size_t longest_name = 240;
  const std::filesystem::path target = weakly_canonical(absolute(output));
  return target.parent_path() /
         fmt::format(".{}.skymodel-lock", target.filename().string().substr(0, longest_name));
}

void OutputLock::discard_if_abandoned(const char* file) noexcept {
  const int descriptor = open(file, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) return;
  struct stat found = {};
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &found) == 0 &&
      found.st_nlink > 0) {
    unlink(file);
  }
  close(descriptor);
}

}  // namespace skymodel::io
