#include "pipeline/plans/scratch_file.hpp"

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/fail.hpp"

namespace skymodel::io {

std::shared_ptr<void> map_scratch_file(std::size_t bytes) {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  const auto check = [&](int error) {
    if (error == 0) return;
    fail(ErrorKind::system,
         "{}: cannot hold {} MiB of predictions: {}; set TMPDIR to a folder that can",
         folder.string(), (bytes >> 20) + 1, std::strerror(error));
  };
  std::string name = folder / "skymodel-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  check(descriptor < 0 ? errno : 0);
  unlink(name.c_str());
  // Claimed now, since a full disk would later be a signal and not an error.
  int error = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  void* const start = error == 0
                          ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                          : nullptr;
  if (start == MAP_FAILED) error = errno;
  close(descriptor);
  check(error);
  return {start, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace skymodel::io
