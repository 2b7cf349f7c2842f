// The direct sum: passes over the batches of sources, by one of two kinds of thread.

#include <algorithm>

#include "cuda/direct/cell_thread.cuh"
#include "cuda/direct/tile_thread.cuh"
#include "cuda/terms/source_split.cuh"

namespace skymodel::cuda {
namespace {

/// Evaluates spectra in double, once for all of a chunk's rows. blockIdx.y is the batch.
template <typename Real, int Channels, int Planes>
__global__ void __launch_bounds__(direct_threads) evaluate_fluxes(const Pass pass) {
  const int batch_index = static_cast<int>(blockIdx.y);
  const Batch& batch = pass.run.batches[batch_index];
  const int source = global_thread() / (pass.groups * Channels);
  const int channel = global_thread() % (pass.groups * Channels);
  if (source >= batch.count) return;

  const Brightness& brightness = pass.brightness[batch.first + source];
  const Channel& at = pass.channels[std::min(channel, pass.chunk.channels - 1)];
  const Stokes flux = brightness.at(at, pass.terms);
  auto* const table = reinterpret_cast<FluxGroup<Real, Channels, Planes>*>(pass.chunk.work);
  auto& group = table[(batch_index * batch_size + source) * pass.groups + channel / Channels];
#pragma unroll
  for (int plane = 0; plane < Planes; ++plane) {
    group.flux[channel % Channels][plane] =
        static_cast<Real>(batch.gain * value_of(flux, pass.stokes[plane]));
  }
}

/// blockIdx.z is the part of the batches.
template <typename Thread>
__global__ void __launch_bounds__(direct_threads, Thread::resident_blocks)
    sum_tiles(const Pass pass) {
  Thread thread(pass);
  // Among the rows that another method has left over, most tiles have none.
  const RowFilter& filter = pass.chunk.filter;
  if ((filter.beyond || filter.done.first != nullptr) && __syncthreads_or(thread.has_row()) == 0)
    return;
  const auto start = [&](unsigned part) {
    return start_of_part(static_cast<int>(part), static_cast<int>(gridDim.z), pass.run.count);
  };
  for (int batch = start(blockIdx.z), end = start(blockIdx.z + 1); batch < end; ++batch) {
    thread.sum_batch(batch);
  }
  thread.write_totals();
}

template <typename Thread>
void enqueue_passes(const DirectJob& job, const Stream& stream) {
  using Real = Thread::Real;
  constexpr int channels = Thread::channels;
  // Keeps a launch short enough for a slow GPU that also drives a display.
  constexpr std::size_t longest_pass = std::is_same_v<Real, float> ? 128 : 16;

  const Chunk& chunk = job.chunk;
  Pass pass = {job, job.run.flat ? 1 : static_cast<int>(blocks_for(chunk.channels, channels))};
  const std::size_t batch_bytes =
      sizeof(FluxGroup<Real, channels, Thread::planes>) * batch_size * pass.groups;
  LaunchShape tiles = {Thread::lay_out(pass), direct_threads, sizeof(typename Thread::Stage)};
  const int parts = parts_to_fill(chunk, tiles.blocks.x * tiles.blocks.y, Thread::resident_blocks,
                                  job.run.count * batch_size);
  const auto most_batches =
      static_cast<int>(std::min(chunk.work_bytes / batch_bytes, longest_pass * parts));

  for (int first = 0; first < job.run.count; first += most_batches) {
    pass.run.batches = job.run.batches + first;
    pass.run.count = std::min(most_batches, job.run.count - first);
    const dim3 entries(blocks_for(batch_size * pass.groups * channels, direct_threads),
                       pass.run.count);
    launch("the launch of evaluate_fluxes", evaluate_fluxes<Real, channels, Thread::planes>,
           {entries, direct_threads}, pass, stream);
    tiles.blocks.z = std::min(parts, pass.run.count);
    launch("the launch of sum_tiles", sum_tiles<Thread>, tiles, pass, stream);
    enqueue_adding_parts(chunk, static_cast<int>(tiles.blocks.z), stream);
    pass.chunk.adds = true;
  }
}

/// A tile's thread takes as many channels as leave its sums in registers.
template <Taper Kind, int Planes>
void choose_thread(const DirectJob& job, [[maybe_unused]] Arithmetic arithmetic,
                   const Stream& stream) {
  // A general taper is evaluated in double, so float would gain it little.
  if constexpr (Kind != Taper::general) {
    using Stepped = TileThread<SteppedPhases<Planes <= 2 ? 8 : 4>, Kind, Planes>;
    if (arithmetic == Arithmetic::float_stepped) return enqueue_passes<Stepped>(job, stream);
    if (arithmetic == Arithmetic::float_any_spacing)
      return enqueue_passes<CellThread<Kind, Planes>>(job, stream);
  }
  using Phases = DoublePhases<Kind == Taper::general ? 1 : 2>;
  enqueue_passes<TileThread<Phases, Kind, Planes>>(job, stream);
}

/// Three planes run as four.
template <Taper Kind>
void choose_planes(const DirectJob& job, Arithmetic arithmetic, const Stream& stream) {
  if (job.chunk.planes == 1) return choose_thread<Kind, 1>(job, arithmetic, stream);
  if (job.chunk.planes == 2) return choose_thread<Kind, 2>(job, arithmetic, stream);
  choose_thread<Kind, max_planes>(job, arithmetic, stream);
}

}  // namespace

void enqueue_direct(const DirectJob& job, Arithmetic arithmetic, const Stream& stream) {
  switch (job.run.taper) {
    case Taper::none:
      return choose_planes<Taper::none>(job, arithmetic, stream);
    case Taper::gaussian:
      return choose_planes<Taper::gaussian>(job, arithmetic, stream);
    case Taper::general:
      return choose_planes<Taper::general>(job, arithmetic, stream);
  }
}

}  // namespace skymodel::cuda
