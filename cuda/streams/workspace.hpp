#pragma once

#include <compare>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "cuda/runtime/runtime.hpp"

namespace skymodel::cuda {

/// Tests and benchmarks vary these.
struct StreamOptions {
  auto operator<=>(const StreamOptions&) const = default;

  /// One each for an upload, a kernel and a download, and one that the host is filling.
  int streams = 4;
  /// The most visibilities in a chunk. A power of two, halved while the GPU is short of memory.
  std::size_t chunk_bytes = std::size_t{16} << 20;
  /// The most threads of `direct`, or fours of them in `factored`, that share a row. A power of
  /// two.
  int tile_columns = 8;
  /// Sources are split until a launch has this many times the thread blocks that the GPU holds.
  int waves = 1;
  /// The most for tables of Jones terms. The samples travel once for each such buffer of sources.
  std::size_t table_bytes = std::size_t{256} << 20;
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
  bool leased = false;
};

/// A GPU's streams, which every plan on it shares.
struct Workspace {
  Workspace(int gpu, const StreamOptions& options);

  void drain() const noexcept;

  int multiprocessors;
  /// Held by the caller that is queueing a block. The next may start while that one's last chunks
  /// are on their way, so the streams do not drain between them.
  std::mutex turn;
  Event caller_ready;  ///< Marked in a caller's own stream.
  std::deque<ChunkStream> streams;

  std::size_t leases = 0;  ///< So far.
  std::mutex lease_mutex;
  std::condition_variable lease_ended;
};

/// The use of the workspace's next stream and its host buffers, once the chunk before has left
/// them. However it ends, nothing is left on its way to a block. Take it only in your turn.
class StreamLease {
 public:
  explicit StreamLease(Workspace& workspace);
  StreamLease(const StreamLease&) = delete;
  StreamLease& operator=(const StreamLease&) = delete;
  ~StreamLease();

  const ChunkStream& stream() const { return stream_; }

 private:
  Workspace& workspace_;
  ChunkStream& stream_;
};

}  // namespace skymodel::cuda
