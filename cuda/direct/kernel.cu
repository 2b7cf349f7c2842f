// The direct sum. A block of threads takes a tile of rows and channels, and each thread one row and
// a group of neighbouring channels. Batch by batch, the threads stage in shared memory what depends
// on a source and a channel (fluxes) and on a source and a row (phase seeds), and then each sums
// its own terms in registers. The loop over terms touches no global memory.

#include <algorithm>
#include <bit>

#include "cuda/direct/kernel.hpp"
#include "cuda/direct/phases.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/terms/source_split.cuh"
#include "cuda/terms/tapers.cuh"

namespace skymodel::cuda {
namespace {

constexpr int threads = 128;
constexpr int most_columns = 8;  ///< Threads that share a row.
constexpr int seeds_per_thread = batch_size / most_columns;
constexpr int staged_seeds = threads * seeds_per_thread;
constexpr int staged_groups = batch_size * most_columns;

/// One source's fluxes at one group of channels, times the batch's gain.
template <typename Real, int Channels, int Planes>
struct alignas(16) FluxGroup {
  std::array<std::array<Real, Planes>, Channels> flux;
};

/// As many batches as have their fluxes in the chunk's working space, [batch][source][group].
struct Pass : DirectJob {
  int groups;   ///< In the table. Flat sources need one.
  int columns;  ///< In a tile: a power of two.
};

/// Evaluates spectra in double, once for all of a chunk's rows. blockIdx.y is the batch.
template <typename Real, int Channels, int Planes>
__global__ void __launch_bounds__(threads) evaluate_fluxes(const Pass pass) {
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

/// One thread's part in a tile. A warp's threads differ in row first, so that they read the same
/// fluxes and neighbouring seeds, and shared memory serves them without bank conflicts.
template <typename Phases, Taper Kind, int Planes>
class TileThread {
  using Real = Phases::Real;
  static constexpr int channels = Phases::channels;
  using Tapers = Tapering<Kind, Real>;
  using Fluxes = FluxGroup<Real, channels, Planes>;
  template <typename T>
  using ByChannelAndPlane = std::array<std::array<T, Planes>, channels>;
  using Sums = ByChannelAndPlane<Complex<Real>>;
  static_assert(channel_granule % (most_columns * channels) == 0);
  static_assert(batch_size * sizeof(Fluxes) <= channels * work_bytes_per_channel);

 public:
  struct Stage {
    std::array<Fluxes, staged_groups> fluxes;  ///< [source][column]
    /// [source][row], for one round: the narrower the tile, the more rows and the fewer sources.
    std::array<typename Phases::Seed, staged_seeds> seeds;
    std::array<typename Tapers::OfRow, Kind == Taper::none ? 1 : staged_seeds> row_factors;
    std::array<typename Tapers::OfChannel, std::size_t{most_columns} * channels> channel_factors;
  };

  __device__ explicit TileThread(const Pass& pass)
      : pass_(pass),
        stage_(shared_memory<Stage>()),
        tile_rows_(threads / pass.columns),
        row_in_tile_(static_cast<int>(threadIdx.x) % tile_rows_),
        column_(static_cast<int>(threadIdx.x) / tile_rows_),
        row_(static_cast<int>(blockIdx.x) * tile_rows_ + row_in_tile_),
        first_group_(static_cast<int>(blockIdx.y) * pass.columns),
        first_channel_(first_group_ * channels),
        tile_{pass.channels + first_channel_,
              std::min(pass.chunk.channels - first_channel_, pass.columns * channels),
              column_ * channels},
        phases_(tile_) {
    if (!has_row()) return;
    baseline_ = pass.chunk.baselines[row_];
    if (!pass.chunk.wants(row_, baseline_)) row_ = pass.chunk.rows;
  }

  __device__ bool has_row() const { return row_ < pass_.chunk.rows; }

  /// Every thread of the block must call this, with or without samples of its own.
  __device__ void sum_batch(int batch_index) {
    const Batch batch = pass_.run.batches[batch_index];
    const int round = seeds_per_thread * pass_.columns;
    Sums sums = {};
    for (int first = 0; first < batch.count; first += round) {
      const int count = std::min(round, batch.count - first);
      __syncthreads();  // Nobody still reads the last round.
      if (first == 0) stage_channels(batch, batch_index);
      if (has_row()) stage_rows(batch, first, count);
      __syncthreads();
      if (has_samples()) add_terms(batch, first, count, sums);
    }
    if (has_samples()) deposit(batch, sums);
  }

  __device__ void write_totals() const {
    if (!has_samples()) return;
    const Chunk& chunk = pass_.chunk;
    const auto part = static_cast<int>(blockIdx.z);
#pragma unroll
    for (int channel = 0; channel < channels; ++channel) {
#pragma unroll
      for (int plane = 0; plane < Planes; ++plane) {
        if (tile_.own + channel >= tile_.count || plane >= chunk.planes) continue;
        contribute(chunk.sum(row_, first_channel_ + tile_.own + channel, plane, part),
                   {real_[channel][plane].value(), imag_[channel][plane].value()},
                   chunk.adds && part == 0);
      }
    }
  }

 private:
  __device__ bool has_samples() const {
    return has_row() && tile_.own < tile_.count;
  }

  __device__ void stage_channels(const Batch& batch, int batch_index) {
    const auto* const table = reinterpret_cast<const Fluxes*>(pass_.chunk.work);
    const int first_group = pass_.run.flat ? 0 : first_group_;
    const int column = static_cast<int>(threadIdx.x) % most_columns;
    if (column < pass_.columns && first_group + column < pass_.groups) {
#pragma unroll 1
      for (int source = static_cast<int>(threadIdx.x) / most_columns; source < batch.count;
           source += threads / most_columns) {
        stage_.fluxes[source * most_columns + column] =
            table[(batch_index * batch_size + source) * pass_.groups + first_group + column];
      }
    }
    if (Kind != Taper::none && threadIdx.x < most_columns * channels) {
      stage_.channel_factors[threadIdx.x] =
          Tapers::of_channel(tile_.channel(static_cast<int>(threadIdx.x)), batch);
    }
  }

  __device__ void stage_rows(const Batch& batch, int first, int count) {
    for (int index = column_; index < count; index += pass_.columns) {
      const Source& source = pass_.sources[batch.first + first + index];
      const int slot = index * tile_rows_ + row_in_tile_;
      const double path = path_of(baseline_, source.direction);
      stage_.seeds[slot] = phases_.prepare(path, batch.shift);
      if constexpr (Kind != Taper::none) {
        stage_.row_factors[slot] = Tapers::of_row(baseline_, source, batch, pass_.earth);
      }
    }
  }

  /// The hot loop.
  __device__ void add_terms(const Batch& batch, int first, int count, Sums& sums) const {
    const int flux_column = pass_.run.flat ? 0 : column_;
#pragma unroll 2
    for (int index = 0; index < count; ++index) {
      const int slot = index * tile_rows_ + row_in_tile_;
      const auto phasors = phases_.phasors(stage_.seeds[slot], batch.shift);
      const Fluxes fluxes = stage_.fluxes[(first + index) * most_columns + flux_column];
#pragma unroll
      for (int channel = 0; channel < channels; ++channel) {
        const Real shape = envelope(batch, slot, channel);
#pragma unroll
        for (int plane = 0; plane < Planes; ++plane) {
          const Real flux = fluxes.flux[channel][plane] * shape;
          Complex<Real>& sum = sums[channel][plane];
          sum = {std::fma(flux, phasors[channel].real, sum.real),
                 std::fma(flux, phasors[channel].imag, sum.imag)};
        }
      }
    }
  }

  __device__ Real envelope([[maybe_unused]] const Batch& batch, [[maybe_unused]] int slot,
                           [[maybe_unused]] int channel) const {
    if constexpr (Kind != Taper::none) {
      return Tapers::value(stage_.row_factors[slot], stage_.channel_factors[tile_.own + channel],
                           batch);
    } else {
      return 1;
    }
  }

  /// Undoes the batch's dither, and adds its sums to the wider running ones.
  __device__ void deposit(const Batch& batch, const Sums& sums) {
    const auto undo = Phases::undo(batch);
#pragma unroll
    for (int channel = 0; channel < channels; ++channel) {
#pragma unroll
      for (int plane = 0; plane < Planes; ++plane) {
        const Complex<Real> sum = sums[channel][plane] * undo[channel % 2];
        real_[channel][plane].add(sum.real);
        imag_[channel][plane].add(sum.imag);
      }
    }
  }

  const Pass& pass_;
  Stage& stage_;
  int tile_rows_;
  int row_in_tile_;
  int column_;
  int row_;
  int first_group_;
  int first_channel_;
  TileChannels tile_;
  Phases phases_;
  Baseline baseline_;
  ByChannelAndPlane<Total<Real>> real_;
  ByChannelAndPlane<Total<Real>> imag_;
};

/// Four blocks to a multiprocessor allow 128 registers a thread, and two allow all there are.
template <typename Real, int Planes>
constexpr int resident_blocks = sizeof(Real) == sizeof(float) && Planes == 1 ? 4 : 2;

/// blockIdx.z is the part of the batches.
template <typename Phases, Taper Kind, int Planes>
__global__ void __launch_bounds__(threads, (resident_blocks<typename Phases::Real, Planes>))
    sum_tiles(const Pass pass) {
  TileThread<Phases, Kind, Planes> thread(pass);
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

/// Tiles are as wide as the channels fill, or wider if the rows would not fill a narrow one.
int columns_for(int rows, int groups) {
  const unsigned wanted = std::max(groups, threads / rows);
  return std::min(static_cast<int>(std::bit_ceil(wanted)), most_columns);
}

template <typename Phases, Taper Kind, int Planes>
void enqueue_passes(const DirectJob& job, const Stream& stream) {
  using Real = Phases::Real;
  constexpr int channels = Phases::channels;
  // Keeps a launch short enough for a slow GPU that also drives a display.
  constexpr std::size_t longest_pass = std::is_same_v<Real, float> ? 128 : 16;

  const Chunk& chunk = job.chunk;
  const int groups = static_cast<int>(blocks_for(chunk.channels, channels));
  Pass pass = {job, job.run.flat ? 1 : groups, columns_for(chunk.rows, groups)};
  const std::size_t batch_bytes =
      sizeof(FluxGroup<Real, channels, Planes>) * batch_size * pass.groups;
  LaunchShape tiles = {
      {blocks_for(chunk.rows, threads / pass.columns), blocks_for(groups, pass.columns)},
      threads,
      sizeof(typename TileThread<Phases, Kind, Planes>::Stage)};
  const int parts = parts_to_fill(chunk, tiles.blocks.x * tiles.blocks.y,
                                  resident_blocks<Real, Planes>, job.run.count * batch_size);
  const auto most_batches =
      static_cast<int>(std::min(chunk.work_bytes / batch_bytes, longest_pass * parts));

  for (int first = 0; first < job.run.count; first += most_batches) {
    pass.run.batches = job.run.batches + first;
    pass.run.count = std::min(most_batches, job.run.count - first);
    const dim3 entries(blocks_for(batch_size * pass.groups * channels, threads), pass.run.count);
    launch("the launch of evaluate_fluxes", evaluate_fluxes<Real, channels, Planes>,
           {entries, threads}, pass, stream);
    tiles.blocks.z = std::min(parts, pass.run.count);
    launch("the launch of sum_tiles", sum_tiles<Phases, Kind, Planes>, tiles, pass, stream);
    enqueue_adding_parts(chunk, static_cast<int>(tiles.blocks.z), stream);
    pass.chunk.adds = true;
  }
}

/// A thread takes as many channels as leave its sums in registers.
template <Taper Kind, int Planes>
void choose_phases(const DirectJob& job, [[maybe_unused]] Arithmetic arithmetic,
                   const Stream& stream) {
  // A general taper is evaluated in double, so float would gain it little.
  if constexpr (Kind != Taper::general) {
    if (arithmetic == Arithmetic::float_stepped) {
      return enqueue_passes<SteppedPhases<Planes <= 2 ? 8 : 4>, Kind, Planes>(job, stream);
    }
    if (arithmetic == Arithmetic::float_any_spacing) {
      return enqueue_passes<SeparatePhases<float, 4>, Kind, Planes>(job, stream);
    }
  }
  enqueue_passes<SeparatePhases<double, Kind == Taper::general ? 1 : 2>, Kind, Planes>(job, stream);
}

/// Three planes run as four.
template <Taper Kind>
void choose_planes(const DirectJob& job, Arithmetic arithmetic, const Stream& stream) {
  if (job.chunk.planes == 1) return choose_phases<Kind, 1>(job, arithmetic, stream);
  if (job.chunk.planes == 2) return choose_phases<Kind, 2>(job, arithmetic, stream);
  choose_phases<Kind, max_planes>(job, arithmetic, stream);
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
