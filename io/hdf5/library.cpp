#include "io/hdf5/library.hpp"

#include <charconv>
#include <string>

#include "core/base/fail.hpp"
#include "io/hdf5/filters.hpp"

namespace skymodel::io::hdf5 {
namespace {

std::recursive_mutex library_mutex;

std::string innermost_error() {
  std::string text;
  const auto keep_first = [](unsigned /*depth*/, const H5E_error2_t* error, void* kept) -> herr_t {
    auto& first = *static_cast<std::string*>(kept);
    if (first.empty() && error->desc != nullptr) first = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &text);
  H5Eclear2(H5E_DEFAULT);
  return text;
}

Handle access_properties() {
  // For each file, since the program that calls us may have called H5close(), which forgets it.
  register_lzf();
  Handle access(H5Pcreate(H5P_FILE_ACCESS), "set up HDF5");
  // The sieve would read, and rewrite, the channels that lie between those of a block.
  H5Pset_sieve_buf_size(access, 0);

  // Left alone, the cache of chunk indexes grows with the file.
  H5AC_cache_config_t cache = {};
  cache.version = H5AC__CURR_CACHE_CONFIG_VERSION;
  H5Pget_mdc_config(access, &cache);
  cache.set_initial_size = true;
  cache.initial_size = cache.min_size = cache.max_size = std::size_t{256} << 10;
  H5Pset_mdc_config(access, &cache);
  return access;
}

/// If a dataset cannot be flushed as it closes, HDF5 1.14 frees it but keeps its identifier, and
/// crashes on that later. So such a dataset is left open, and its file with it.
herr_t release(hid_t id) {
  return H5Iget_type(id) == H5I_DATASET && H5Dflush(id) < 0 ? -1 : H5Idec_ref(id);
}

}  // namespace

Lock::Lock() : guard_(library_mutex) {
  // After a full disk, HDF5's exit handler closes the failed file again, and crashes.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Lock::~Lock() {
  H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
}

void fail_to(std::string_view action) {
  const std::string reason = innermost_error();
  // A failed system call comes with a page of addresses. Only the system's own words help.
  constexpr std::string_view marker = "error message = '";
  if (const std::size_t found = reason.find(marker); found != std::string::npos) {
    const std::size_t start = found + marker.size();
    constexpr std::string_view label = "errno = ";
    int number = 0;
    if (const std::size_t at = reason.find(label); at != std::string::npos) {
      std::from_chars(&reason[at + label.size()], &reason[found], number);
    }
    if (number == EWOULDBLOCK) {
      fail(cause::locked,
           "another program has it open to write; close it there, or give --wait SECONDS");
    }
    fail(cause::of_errno(number), "cannot {}: {}", action,
         reason.substr(start, reason.find('\'', start) - start));
  }
  const bool too_new = reason.find("version number") != std::string::npos;
  fail(ErrorKind::input, "cannot {}: {}{}", action, reason,
       too_new ? "; the file is damaged, or in a newer format than this HDF5 library reads (write "
                 "it without libver='latest')"
               : "");
}

// NOLINTNEXTLINE(bugprone-exception-escape): only the first lock can fail, and a handle had one.
Handle::~Handle() {
  if (id_ < 0) return;
  const Lock lock;
  if (release(id_) < 0) H5Eclear2(H5E_DEFAULT);
}

void Handle::close() {
  check(release(std::exchange(id_, H5I_INVALID_HID)), "finish writing");
}

bool is_hdf5(const std::filesystem::path& path) {
  const Lock lock;
  return H5Fis_hdf5(path.c_str()) > 0;
}

Handle open_file(const std::filesystem::path& path, Locking locking) {
  const Handle access = access_properties();
  H5Pset_file_locking(access, locking == Locking::shared, /*ignore_when_disabled=*/true);
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), "open it as HDF5"};
}

Handle create_file(const std::filesystem::path& path) {
  const Handle access = access_properties();
  H5Pset_file_locking(access, false, true);  // PendingFile holds the lock.
  // The 1.8 format is the oldest that can hold attributes of any size.
  H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST);
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "create it"};
}

}  // namespace skymodel::io::hdf5
