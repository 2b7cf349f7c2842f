#pragma once

#include <filesystem>
#include <mutex>
#include <string_view>
#include <utility>

#include <hdf5.h>

namespace skymodel::io::hdf5 {

/// Hold one around every use of HDF5, which is not always built for threads. It also stops HDF5
/// printing its errors.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();

 private:
  std::lock_guard<std::recursive_mutex> guard_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Throws "cannot `action`: ", followed by HDF5's reason.
[[noreturn]] void fail_to(std::string_view action);

template <typename Status>
Status check(Status status, std::string_view action) {
  if (status < 0) fail_to(action);
  return status;
}

/// Owns an identifier of any kind.
class Handle {
 public:
  Handle() = default;
  Handle(hid_t id, std::string_view action) : id_(check(id, action)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }

  /// Closing flushes, so for what was written it can fail.
  void close();

 private:
  hid_t id_ = H5I_INVALID_HID;
};

/// A shared lock refuses a file that another program is writing.
enum class Locking { shared, none };

bool is_hdf5(const std::filesystem::path& path);

/// Both register the LZF filter.
Handle open_file(const std::filesystem::path& path, Locking locking = Locking::shared);
Handle create_file(const std::filesystem::path& path);

}  // namespace skymodel::io::hdf5
