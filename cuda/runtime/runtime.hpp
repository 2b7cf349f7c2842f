#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

// Owners for what the CUDA runtime hands out. Every call is checked, and a failure is an Error that
// names the call and the GPU. No CUDA header is needed here, so the code above this layer is
// compiled once, and linked with the real runtime or with the tests' emulation.

struct CUevent_st;
struct CUstream_st;

namespace skymodel::cuda {

template <typename T>
using Owned = std::unique_ptr<T, std::function<void(T*)>>;

class Buffer {
 public:
  static Buffer on_gpu(int gpu, std::size_t bytes);
  /// Host memory that the GPU can copy to and from while the host does other things.
  static Buffer pinned(int gpu, std::size_t bytes);

  /// Returns when the copy is on the GPU.
  static Buffer upload(int gpu, const void* source, std::size_t bytes);
  static Buffer upload(int gpu, const auto& values) {
    return upload(gpu, values.data(), values.size() * sizeof *values.data());
  }

  template <typename T = std::byte>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }
  std::size_t bytes() const { return bytes_; }

 private:
  Buffer(Owned<void> memory, std::size_t bytes) : memory_(std::move(memory)), bytes_(bytes) {}

  Owned<void> memory_;
  std::size_t bytes_;
};

/// A point in a stream. Until one is marked, it counts as reached.
class Event {
 public:
  explicit Event(int gpu);

  /// Sleeps rather than spins, to leave the core to the threads that read and write files.
  void wait() const;

 private:
  friend class Stream;

  int gpu_;
  Owned<CUevent_st> handle_;
};

/// Rows of bytes that start `pitch` apart.
template <typename Byte>
struct Pitched {
  Byte* first;
  std::size_t pitch;
};

/// A queue of work on one GPU. Only `synchronize` waits.
class Stream {
 public:
  explicit Stream(int gpu);
  /// Stands for a caller's cudaStream_t.
  static Stream borrow(int gpu, void* handle);

  void copy(void* to, const void* from, std::size_t bytes) const;
  void copy(Pitched<std::byte> to, Pitched<const std::byte> from, std::size_t width,
            std::size_t rows) const;
  void clear(const Buffer& buffer) const;
  void mark(const Event& event) const;
  /// Holds back later work until what `event` marks now is done.
  void follow(const Event& event) const;
  void synchronize() const;
  /// Waits while tidying up, when a failure could only repeat one that has been reported.
  void drain() const noexcept;

  int gpu() const { return gpu_; }
  CUstream_st* handle() const { return handle_.get(); }

 private:
  Stream(int gpu, Owned<CUstream_st> handle) : gpu_(gpu), handle_(std::move(handle)) {}

  int gpu_;
  Owned<CUstream_st> handle_;
};

struct Location {
  bool pinned = false;
  std::optional<int> gpu = {};  ///< Empty: in the host's memory.
};

/// Asks `gpu`'s context, so that no other GPU is started.
Location locate(int gpu, const void* address);

std::size_t free_bytes(int gpu);

}  // namespace skymodel::cuda
