#pragma once

#include <bit>

#include "cuda/direct/pass.cuh"
#include "cuda/direct/phases.cuh"
#include "cuda/terms/layers.cuh"

// A block of threads takes a tile of rows and channels, and each thread one row and a group of
// neighbouring channels. Batch by batch, the threads stage in shared memory what depends on a
// source and a channel (fluxes) and on a source and a row (phase seeds), and then each sums its own
// terms in registers. The loop over terms touches no global memory.

namespace skymodel::cuda {

/// One thread's part in a tile. A warp's threads differ in row first, so that they read the same
/// fluxes and neighbouring seeds, and shared memory serves them without bank conflicts.
template <typename Phases, Taper Kind, int Planes>
class TileThread {
 public:
  using Real = Phases::Real;
  static constexpr int channels = Phases::channels;
  static constexpr int planes = Planes;
  /// Four blocks to a multiprocessor allow 128 registers a thread, and two allow all there are.
  static constexpr int resident_blocks = sizeof(Real) == sizeof(float) && Planes == 1 ? 4 : 2;

 private:
  static constexpr int threads = direct_threads;
  static constexpr int most_columns = 8;  ///< Threads that share a row.
  static constexpr int seeds_per_thread = batch_size / most_columns;
  static constexpr int staged_seeds = threads * seeds_per_thread;
  static constexpr int staged_groups = batch_size * most_columns;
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

  /// Tiles are as wide as the channels fill, or wider if the rows would not fill a narrow one.
  static dim3 lay_out(Pass& pass) {
    const Chunk& chunk = pass.chunk;
    const auto groups = static_cast<int>(blocks_for(chunk.channels, channels));
    const unsigned wanted = std::max(groups, threads / chunk.rows);
    pass.columns =
        std::min({static_cast<int>(std::bit_ceil(wanted)), most_columns, chunk.tile_columns});
    return {blocks_for(chunk.rows, threads / pass.columns), blocks_for(groups, pass.columns)};
  }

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
                           batch, pass_.shapelets);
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

}  // namespace skymodel::cuda
