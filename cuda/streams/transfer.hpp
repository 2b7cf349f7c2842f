#pragma once

#include "cuda/streams/chunking.hpp"
#include "cuda/streams/workspace.hpp"

namespace skymodel::cuda {

BaselineView baselines_of(const VisibilityBlock& block, std::size_t first_row = 0);
SampleView samples_of(const VisibilityBlock& block, std::size_t first_row = 0,
                      std::size_t first_channel = 0);

/// Carries one chunk of a block in the host's memory through a stream. Pinned rows travel as they
/// are. Any others are packed into the stream's own pinned buffer, and unpacked from it.
class Transfer {
 public:
  /// Waits for the workspace's next stream, and queues the upload.
  Transfer(const VisibilityBlock& block, Operation operation, const Extent& extent,
           Workspace& workspace);

  const ChunkStream& stream() const { return stream_; }

  /// The copies on the GPU.
  BaselineView baselines() const;
  SampleView samples() const;

  void queue_download() const;

  /// Returns when the result is in the block.
  void finish() const;

  std::size_t cells() const { return extent_.rows * extent_.channels; }

 private:
  bool rows_are_dense() const;
  bool rows_are_pinned() const;
  /// Where the GPU reads and writes this chunk on the host.
  Pitched<std::byte> host_rows() const;
  /// Between the block's usable rows and the stream's pinned buffer.
  enum class Direction { pack, unpack };
  void copy_rows(Direction direction) const;

  StreamLease lease_;
  const ChunkStream& stream_;
  Extent extent_;
  SampleView block_;
  std::size_t correlations_;
  std::size_t row_bytes_;
  bool packed_;
};

}  // namespace skymodel::cuda
