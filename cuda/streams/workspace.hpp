#pragma once

#include <compare>
#include <mutex>
#include <vector>

#include "cuda/runtime/runtime.hpp"

namespace skymodel::cuda {

/// Tests and benchmarks vary these.
struct StreamOptions {
  auto operator<=>(const StreamOptions&) const = default;

  /// One each for an upload, a kernel and a download, and one that the host is filling.
  int streams = 4;
  /// The most visibilities in a chunk. A power of two, halved while the GPU is short of memory.
  std::size_t chunk_bytes = std::size_t{8} << 20;
};

/// A stream, and the buffers for the one chunk that is on its way through it.
struct ChunkStream : Stream {
  ChunkStream(int gpu, std::size_t chunk_bytes);

  Event done;
  Buffer host_baselines;
  Buffer host_samples;
  Buffer baselines;
  Buffer row_flags;
  Buffer samples;
  Buffer sums;
  Buffer work;
};

/// A GPU's streams. Every plan on the GPU shares them, and callers take turns: one is enough to
/// keep the GPU busy.
struct Workspace {
  Workspace(int gpu, const StreamOptions& options);

  void drain() const noexcept;

  int multiprocessors;
  std::mutex mutex;
  Event caller_ready;  ///< Marked in a caller's own stream.
  std::vector<ChunkStream> streams;
};

}  // namespace skymodel::cuda
