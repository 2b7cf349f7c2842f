#include "cuda/streams/streamed_engine.hpp"

#include <algorithm>
#include <cstdint>
#include <deque>

#include "core/base/fail.hpp"
#include "cuda/correlations.hpp"
#include "cuda/streams/transfer.hpp"

namespace skymodel::cuda {
namespace {

/// A misaligned access would end every CUDA context in the process.
template <typename T, std::size_t Rank>
void require_aligned(const View<T, Rank>& view) {
  auto bits = reinterpret_cast<std::uintptr_t>(view.data);
  for (const std::ptrdiff_t stride : view.strides) bits |= static_cast<std::uintptr_t>(stride);
  if (bits % alignof(T) == 0) return;
  fail(ErrorKind::usage, "on a GPU, this block's addresses and strides must be multiples of {}",
       alignof(T));
}

std::string name_of(const Location& location) {
  return location.gpu ? fmt::format("cuda:{}", *location.gpu) : "the host";
}

}  // namespace

StreamedEngine::StreamedEngine(const StokesPlanes& planes, std::size_t sources,
                               const std::vector<int>& gpus, const Planner& plan,
                               const StreamOptions& options)
    : source_count_(sources), planes_(planes.count), options_(options) {
  for (const int gpu : gpus) {
    std::shared_ptr<SharedGpu> shared = SharedGpu::of(gpu);
    // The model goes first, and the streams fit in what it leaves.
    std::unique_ptr<ChunkSum> sum = plan(gpu);
    CorrelationStage stage(planes);
    Tables tables;
    tables.add(stage.mixes, planes.mixes);
    tables.add(stage.feeds, planes.feeds);
    tables.upload(gpu);
    Workspace& workspace = shared->workspace(options);
    sum->fit(workspace.streams.front().work.bytes());
    gpus_.push_back({gpu, std::move(shared), std::move(sum), stage, std::move(tables), &workspace});
  }
  indivisible_ = gpus_.front().sum->indivisible();
}

StreamedEngine::~StreamedEngine() {
  // Work that was queued for a caller's stream may still need the model.
  for (const Gpu& gpu : gpus_) gpu.workspace->drain();
}

void StreamedEngine::apply(const VisibilityBlock& block, Operation operation,
                           Progress& progress) const {
  if (block.cuda_stream) return apply_on_gpu(block, operation, *block.cuda_stream);
  const std::vector<Extent> chunks = cut(block, gpus_.size());
  const std::size_t streams = options_.streams * gpus_.size();
  std::vector<std::unique_lock<std::mutex>> turns;  // In ascending order, so none can deadlock.
  turns.reserve(gpus_.size());
  for (const Gpu& gpu : gpus_) turns.emplace_back(gpu.workspace->turn);

  std::deque<Transfer> in_flight;
  const auto finish_oldest = [&] {
    in_flight.front().finish();
    const std::size_t terms = in_flight.front().cells() * source_count_;
    in_flight.pop_front();
    return progress.advance(terms);
  };
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    // Streams are used in rotation, so the oldest chunk is the one that holds the next stream.
    if (in_flight.size() == streams && !finish_oldest()) return;
    const Gpu& gpu = gpus_[index % gpus_.size()];
    const Transfer& transfer =
        in_flight.emplace_back(block, operation, chunks[index], *gpu.workspace);
    compute(gpu, transfer.stream(), block, operation, chunks[index], transfer.baselines(),
            transfer.samples());
    transfer.queue_download();
  }
  turns.clear();
  while (!in_flight.empty() && finish_oldest()) {
  }
}

std::string StreamedEngine::device() const {
  std::string name;
  for (const Gpu& gpu : gpus_)
    name += fmt::format("{}{}", name.empty() ? "cuda:" : ",", gpu.number);
  return name;
}

/// The streams fork from the caller's stream and join it again, so the host never waits.
void StreamedEngine::apply_on_gpu(const VisibilityBlock& block, Operation operation,
                                  void* handle) const {
  const Gpu& gpu = gpu_holding(block);
  std::visit([](const auto& view) { require_aligned(view); }, block.uvw);
  std::visit([](const auto& view) { require_aligned(view); }, block.data);
  const auto require_beside_data = [&](const auto& array, std::string_view name) {
    if (!array) return;
    require_aligned(*array);
    const Location location = locate(gpu.number, array->data);
    if (location.gpu == gpu.number) return;
    fail(ErrorKind::usage, "this block is on cuda:{}, but its {} are on {}", gpu.number, name,
         name_of(location));
  };
  require_beside_data(block.intervals, "intervals");
  require_beside_data(block.antenna1, "first antennas");
  require_beside_data(block.antenna2, "second antennas");
  const Stream callers = Stream::borrow(gpu.number, handle);
  const std::vector<Extent> chunks = cut(block, 1);
  Workspace& workspace = *gpu.workspace;
  const std::size_t used = std::min(workspace.streams.size(), chunks.size());

  const std::scoped_lock lock(workspace.turn);
  try {
    callers.mark(workspace.caller_ready);
    for (std::size_t index = 0; index < chunks.size(); ++index) {
      const ChunkStream& stream = workspace.streams[index % used];
      const Extent extent = chunks[index];
      if (index < used) stream.follow(workspace.caller_ready);
      compute(gpu, stream, block, operation, extent, baselines_of(block, extent.first_row),
              samples_of(block, extent.first_row, extent.first_channel));
      if (index + used < chunks.size()) continue;
      stream.mark(stream.done);
      callers.follow(stream.done);
    }
  } catch (...) {
    workspace.drain();
    throw;
  }
}

const StreamedEngine::Gpu& StreamedEngine::gpu_holding(const VisibilityBlock& block) const {
  const Location uvw = locate(gpus_.front().number, baselines_of(block).first);
  const Location data = locate(gpus_.front().number, samples_of(block).first);
  for (const Gpu& gpu : gpus_) {
    if (uvw.gpu == gpu.number && data.gpu == gpu.number) return gpu;
  }
  fail(ErrorKind::usage,
       "a block with a CUDA stream must be on one of the plan's GPUs ({}), but its uvw are on {} "
       "and its data on {}",
       device(), name_of(uvw), name_of(data));
}

std::vector<Extent> StreamedEngine::cut(const VisibilityBlock& block, std::size_t gpus) const {
  const auto [rows, channels, correlations] = shape_of(block);
  const std::size_t sample_bytes = correlations * samples_of(block).sample_bytes();
  Capacity most = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
  for (const Gpu& gpu : gpus_) {
    const ChunkStream& stream = gpu.workspace->streams.front();
    most.multiprocessors = std::max(most.multiprocessors, gpu.workspace->multiprocessors);
    most.rows = std::min(most.rows, stream.baselines.bytes() / sizeof(Baseline));
    most.channels = std::min(most.channels, stream.work.bytes() / work_bytes_per_channel);
    most.cells = std::min(
        {most.cells, stream.samples.bytes() / sample_bytes, stream.sums.bytes() / sum_bytes()});
  }
  return chunks_of(rows, {block.first_channel, channels}, indivisible_, most, gpus);
}

void StreamedEngine::compute(const Gpu& gpu, const ChunkStream& stream,
                             const VisibilityBlock& block, Operation operation,
                             const Extent& extent, const BaselineView& baselines,
                             const SampleView& samples) const {
  const Chunk chunk = {
      .baselines = baselines,
      .baselines_on_host = block.cuda_stream ? nullptr : stream.host_baselines.data<Baseline>(),
      .row_flags = stream.row_flags.data<bool>(),
      .rows = static_cast<int>(extent.rows),
      .channels = static_cast<int>(extent.channels),
      .first_channel = block.first_channel + extent.first_channel,
      .planes = planes_,
      .sums = stream.sums.data<Complex<double>>(),
      .pitch = static_cast<int>(extent.channels),
      .room_for_parts =
          static_cast<int>(stream.sums.bytes() / sum_bytes() / (extent.rows * extent.channels)),
      .multiprocessors = gpu.workspace->multiprocessors * options_.waves,
      .tile_columns = options_.tile_columns,
      .work = stream.work.data(),
      .work_bytes = stream.work.bytes()};
  gpu.sum->enqueue(chunk, stream);
  enqueue_store({chunk, samples, gpu.stage, static_cast<int>(shape_of(block)[2]), operation,
                 gpu.sum->antennas_differ()},
                stream);
}

}  // namespace skymodel::cuda
