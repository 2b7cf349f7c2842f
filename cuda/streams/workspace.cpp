#include "cuda/streams/workspace.hpp"

#include "core/methods/engine.hpp"
#include "cuda/speed.hpp"

namespace skymodel::cuda {
namespace {

std::size_t chunk_bytes_that_fit(int gpu, const StreamOptions& options) {
  constexpr std::size_t smallest = std::size_t{64} << 10;
  constexpr std::size_t chunks_per_stream = 6;  // Its buffers on the GPU, rounded up.
  // The other half is left for later plans, and for the caller.
  const std::size_t allowed = free_bytes(gpu) / 2;
  std::size_t bytes = options.chunk_bytes;
  while (bytes > smallest && bytes * chunks_per_stream * options.streams > allowed) bytes /= 2;
  return bytes;
}

}  // namespace

ChunkStream::ChunkStream(int gpu, std::size_t chunk_bytes)
    : Stream(gpu),
      done(gpu),
      host_baselines(Buffer::pinned(gpu, chunk_bytes / 4)),
      host_samples(Buffer::pinned(gpu, chunk_bytes)),
      baselines(Buffer::on_gpu(gpu, chunk_bytes / 4)),
      row_flags(Buffer::on_gpu(gpu, baselines.bytes() / sizeof(Baseline))),
      samples(Buffer::on_gpu(gpu, chunk_bytes)),
      sums(Buffer::on_gpu(gpu, 2 * chunk_bytes)),
      work(Buffer::on_gpu(gpu, 2 * chunk_bytes)) {}

Workspace::Workspace(int gpu, const StreamOptions& options)
    : multiprocessors(speed_of(gpu).multiprocessors), caller_ready(gpu) {
  const std::size_t chunk_bytes = chunk_bytes_that_fit(gpu, options);
  for (int index = 0; index < options.streams; ++index) streams.emplace_back(gpu, chunk_bytes);
}

void Workspace::drain() const noexcept {
  for (const ChunkStream& stream : streams) stream.drain();
}

StreamLease::StreamLease(Workspace& workspace)
    : workspace_(workspace),
      stream_(workspace.streams[workspace.leases++ % workspace.streams.size()]) {
  std::unique_lock lock(workspace.lease_mutex);
  workspace.lease_ended.wait(lock, [&] { return !stream_.leased; });
  stream_.leased = true;
}

StreamLease::~StreamLease() {
  stream_.drain();
  const std::scoped_lock lock(workspace_.lease_mutex);
  stream_.leased = false;
  workspace_.lease_ended.notify_all();
}

}  // namespace skymodel::cuda
