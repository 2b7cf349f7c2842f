#pragma once

#include <memory>
#include <vector>

#include <sys/mman.h>

namespace skymodel {

/// Asks for memory that is not yet touched to come in huge pages, where the system has them. They
/// take a fraction of the time to fill.
inline void prefer_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  if (bytes < (4 << 20) || std::align(page, page, start, bytes) == nullptr) return;
  madvise(start, bytes / page * page, MADV_HUGEPAGE);
}

template <typename T>
void reserve_huge(std::vector<T>& list, std::size_t count) {
  list.reserve(count);
  prefer_huge_pages(list.data(), count * sizeof(T));
}

}  // namespace skymodel
