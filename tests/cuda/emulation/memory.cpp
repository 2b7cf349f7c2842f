#include "tests/cuda/emulation/memory.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

#include "core/base/arithmetic.hpp"
#include "tests/cuda/emulation/sanitizer.hpp"

namespace skymodel::emulation {
namespace {

const std::size_t page = sysconf(_SC_PAGESIZE);

// A test of 64-bit offsets takes gigabytes, and touches only their ends.
constexpr std::size_t most_filled = std::size_t{64} << 20;

}  // namespace

void* Memory::allocate(int owner, std::size_t bytes) {
  const std::size_t page_bytes = round_up(bytes, page);
  void* const mapped = mmap(nullptr, page_bytes + page, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  auto* const pages = static_cast<std::byte*>(mapped);
  madvise(pages, page_bytes, MADV_HUGEPAGE);  // Only for speed.
  std::memset(pages, 0xff, std::min(page_bytes, most_filled));
  mprotect(pages + page_bytes, page, PROT_NONE);
  if (owner != host) mprotect(pages, page_bytes, PROT_NONE);

  // Pushed up against the forbidden page. AddressSanitizer guards the slack at both ends.
  std::byte* const first = pages + page_bytes - round_up(bytes, 16);
  ASAN_POISON_MEMORY_REGION(pages, first - pages);
  ASAN_POISON_MEMORY_REGION(first + bytes, round_up(bytes, 16) - bytes);
  allocations_[first] = {owner, bytes, pages, page_bytes};
  return first;
}

bool Memory::release(void* address) {
  const auto node = allocations_.extract(static_cast<std::byte*>(address));
  if (!node) return false;
  const Allocation& allocation = node.mapped();
  ASAN_UNPOISON_MEMORY_REGION(allocation.pages, page);
  ASAN_UNPOISON_MEMORY_REGION(allocation.pages + allocation.page_bytes - page, page);
  munmap(allocation.pages, allocation.page_bytes + page);
  return true;
}

const Memory::Allocation* Memory::find(const void* address) const {
  const auto* const byte = static_cast<const std::byte*>(address);
  auto after = allocations_.upper_bound(byte);
  if (after == allocations_.begin()) return nullptr;
  const auto& [first, allocation] = *--after;
  return byte < first + allocation.bytes ? &allocation : nullptr;
}

bool Memory::holds(const void* address, std::size_t bytes) const {
  return find(address) == find(static_cast<const std::byte*>(address) + bytes - 1);
}

std::size_t Memory::bytes_of(int owner) const {
  std::size_t bytes = 0;
  for (const auto& [first, each] : allocations_) bytes += each.owner == owner ? each.bytes : 0;
  return bytes;
}

void Memory::open(int gpu) {
  if (gpu == open_) return;
  protect(open_, PROT_NONE);
  protect(gpu, PROT_READ | PROT_WRITE);
  open_ = gpu;
}

void Memory::protect(int gpu, int access) const {
  if (gpu == host) return;
  for (const auto& [first, each] : allocations_) {
    if (each.owner == gpu) mprotect(each.pages, each.page_bytes, access);
  }
}

}  // namespace skymodel::emulation
