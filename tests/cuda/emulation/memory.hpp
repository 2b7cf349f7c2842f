#pragma once

#include <cstddef>
#include <map>

namespace skymodel::emulation {

inline constexpr int host = -1;

/// The GPUs' memory and the host's pinned memory.
class Memory {
 public:
  struct Allocation {
    int owner;  ///< A GPU, or the host.
    std::size_t bytes;
    std::byte* pages;
    std::size_t page_bytes;  ///< Without the forbidden page after them.
  };

  void* allocate(int owner, std::size_t bytes);
  /// False unless `address` came from `allocate`.
  bool release(void* address);

  /// Null for pageable memory.
  const Allocation* find(const void* address) const;
  /// False if the range starts in an allocation and runs out of it.
  bool holds(const void* address, std::size_t bytes) const;

  std::size_t bytes_of(int owner) const;
  std::size_t count() const { return allocations_.size(); }

  /// Lets this GPU's memory be touched, and no other's.
  void open(int gpu);

 private:
  void protect(int gpu, int access) const;

  std::map<const std::byte*, Allocation> allocations_;
  int open_ = host;
};

}  // namespace skymodel::emulation
