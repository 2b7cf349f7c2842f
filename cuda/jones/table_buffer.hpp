#pragma once

#include <mutex>

#include "cuda/runtime/runtime.hpp"

namespace skymodel::cuda {

/// A GPU's memory for tables of Jones terms, which its plans take turns to fill.
class TableBuffer {
 public:
  /// It has `most_bytes`, or half of what is free.
  TableBuffer(int gpu, std::size_t most_bytes);

  /// What is left for the tables themselves, once each is aligned.
  std::size_t capacity() const { return memory_.bytes() - most_tables * alignment; }

  /// Fills the buffer from its start. However it ends, nothing still reads the host's arrays.
  class Upload {
   public:
    explicit Upload(const TableBuffer& buffer) : buffer_(buffer) {}
    Upload(const Upload&) = delete;
    Upload& operator=(const Upload&) = delete;
    ~Upload() { buffer_.stream_.drain(); }

    /// Queues the copy of `rows` runs of `count` values, which start `stride` apart and will have
    /// no gaps. Returns their address on the GPU.
    template <typename T>
    const T* add(const T* first, std::size_t count, std::size_t rows = 1, std::size_t stride = 0) {
      return reinterpret_cast<const T*>(add_bytes(
          {reinterpret_cast<const std::byte*>(first), (rows == 1 ? count : stride) * sizeof(T)},
          count * sizeof(T), rows));
    }

    void finish() const { buffer_.stream_.synchronize(); }

   private:
    const std::byte* add_bytes(Pitched<const std::byte> from, std::size_t width, std::size_t rows);

    const TableBuffer& buffer_;
    std::size_t used_ = 0;
  };

  /// Held from an upload until the last kernel has read it.
  std::mutex turn;

 private:
  static constexpr std::size_t most_tables = 8;
  static constexpr std::size_t alignment = 128;  ///< A line of the GPU's cache.

  Buffer memory_;
  Stream stream_;
};

}  // namespace skymodel::cuda
