#pragma once

#include <array>
#include <atomic>
#include <filesystem>
#include <ranges>

#include <unistd.h>

namespace skymodel::io {

/// Names a file for the command's signal handler to remove. The path must outlive it.
class RemovedOnSignal {
 public:
  explicit RemovedOnSignal(const std::filesystem::path& path) {
    for (Slot& slot : slots_) {
      const char* vacant = nullptr;
      if (!slot.compare_exchange_strong(vacant, path.c_str())) continue;
      slot_ = &slot;
      return;
    }
  }
  RemovedOnSignal(const RemovedOnSignal&) = delete;
  RemovedOnSignal& operator=(const RemovedOnSignal&) = delete;
  ~RemovedOnSignal() {
    if (slot_ != nullptr) *slot_ = nullptr;
  }

  /// The newest go first, so that a file does not outlast its lock. Safe in a signal handler.
  static void remove_all() noexcept {
    for (Slot& slot : std::views::reverse(slots_)) {
      if (const char* path = slot.exchange(nullptr)) unlink(path);
    }
  }

 private:
  using Slot = std::atomic<const char*>;

  /// More than a command has files at once.
  static inline std::array<Slot, 8> slots_ = {};
  Slot* slot_ = nullptr;
};

}  // namespace skymodel::io
