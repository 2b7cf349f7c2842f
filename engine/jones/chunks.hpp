#pragma once

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/base/index_range.hpp"
#include "core/base/parallel.hpp"

namespace skymodel {

/// Calls `work(thread, chunk)` for each chunk of so many items.
template <typename Work>
void for_each_chunk(std::size_t items, std::size_t chunk_size, int threads, const Work& work) {
  in_parallel(divide_up(items, chunk_size), threads, [&](std::size_t chunk, std::size_t thread) {
    work(thread, IndexRange{chunk * chunk_size, std::min(chunk_size, items - chunk * chunk_size)});
  });
}

}  // namespace skymodel
