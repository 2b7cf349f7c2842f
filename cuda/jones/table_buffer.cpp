#include "cuda/jones/table_buffer.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace skymodel::cuda {

TableBuffer::TableBuffer(int gpu, std::size_t most_bytes)
    : memory_(Buffer::on_gpu(
          gpu, std::min(most_bytes, std::max<std::size_t>(free_bytes(gpu) / 2, 64 << 10)))),
      stream_(gpu) {}

const std::byte* TableBuffer::Upload::add_bytes(Pitched<const std::byte> from, std::size_t width,
                                                std::size_t rows) {
  std::byte* const to = buffer_.memory_.data() + used_;
  buffer_.stream_.copy({to, width}, from, width, rows);
  used_ += round_up(width * rows, alignment);
  return to;
}

}  // namespace skymodel::cuda
