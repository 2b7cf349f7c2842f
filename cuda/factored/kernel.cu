// The factored sum. A tile's channels are cut into subbands. In a subband, a source's phasor is its
// value at the middle times cos +- i sin of an offset that every subband shares, so the sum over
// sources is a real matrix product of middles by offsets: two multiply-adds a term.
//
// A few threads share each row of a tile. In each round, every thread stages all the middles and
// offsets of one source in shared memory, and then multiplies a square of them for all the row's
// staged sources, in registers.

#include <algorithm>
#include <bit>

#include "cuda/factored/kernel.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/terms/layers.cuh"
#include "cuda/terms/source_split.cuh"

namespace skymodel::cuda {
namespace {

constexpr int factored_threads = 128;
constexpr int resident_tiles = 2;  ///< On a multiprocessor.
/// A row has this many threads along the offsets, and up to as many along the subbands.
constexpr int threads_across = 4;
/// The rounds that are added in the kernel's own precision, before their total moves to double.
constexpr int rounds_per_deposit = 16;

/// The middles, and the offsets, of one thread's square.
template <typename Real>
constexpr int square_side = 16 / sizeof(Real);
template <typename Real>
constexpr int subband_channels = 2 * threads_across* square_side<Real>;

struct FactoredJob {
  Chunk chunk;
  LayerView layers;
  ChannelRun run;
  int row_threads;  ///< That share a row: 4, 8 or 16.
  int first_source;
  int last_source;
  int parts;  ///< Of those sources.
};

/// factor x exp(2 pi i (first + n step + dither)), for n = 0, 1 and so on.
template <typename Real>
class Progression {
 public:
  __device__ Progression(double first, double step, Phase /*dither*/, Complex<double> factor)
      : value_(phasor_of_turns(first) * factor), rotation_(phasor_of_turns(step)) {}

  __device__ static Complex<double> undo(Phase /*dither*/) { return {1, 0}; }

  __device__ Complex<double> next() {
    const Complex<double> value = value_;
    value_ = value * rotation_;
    return value;
  }

 private:
  Complex<double> value_;
  Complex<double> rotation_;
};

/// In float, rotations would drift.
template <>
class Progression<float> {
 public:
  __device__ Progression(double first, double step, Phase dither, Complex<float> factor)
      : phase_(phase_of(first) + dither), step_(phase_of(step)), factor_(factor) {}

  __device__ static Complex<float> undo(Phase dither) { return fine_phasor(-dither); }

  __device__ Complex<float> next() {
    const Complex<float> value = fast_phasor(phase_) * factor_;
    phase_ += step_;
    return value;
  }

 private:
  Phase phase_;
  Phase step_;
  Complex<float> factor_;
};

template <typename Real>
class RowThread {
  static constexpr int side = square_side<Real>;
  static constexpr int subband = subband_channels<Real>;

  /// As much as one instruction loads: half the side of a square.
  struct alignas(16) Half {
    std::array<Complex<Real>, side / 2> phasors;
  };
  /// [half][the thread that staged it]. The spare one moves each half on to other banks.
  using Table = std::array<std::array<Half, factored_threads + 1>, std::size_t{2} * threads_across>;

  /// A middle times an offset's cosine, and times its sine.
  struct Products {
    Complex<Real> cos;
    Complex<Real> sin;
  };

 public:
  using Square = std::array<std::array<Products, side>, side>;  ///< [subband][offset]

  struct Stage {
    Table middles;
    Table offsets;
  };

  __device__ explicit RowThread(const FactoredJob& job)
      : job_(job),
        stage_(shared_memory<Stage>()),
        in_row_(static_cast<int>(threadIdx.x) % job.row_threads),
        row_(global_thread() / job.row_threads),
        tile_channel_(static_cast<int>(blockIdx.y) * (job.row_threads / threads_across) * side *
                      subband),
        own_channel_(tile_channel_ + in_row_ / threads_across * side * subband),
        channels_before_(static_cast<int>(job.chunk.first_channel - job.run.first)) {
    if (row_ >= job.chunk.rows) return;
    baseline_ = job.chunk.baselines[row_];
    has_row_ = job.chunk.wants(row_, baseline_);
  }

  __device__ int plane() const { return static_cast<int>(blockIdx.z) % job_.chunk.planes; }
  __device__ int part() const { return static_cast<int>(blockIdx.z) / job_.chunk.planes; }

  /// Every thread of the block must call this, with or without samples of its own.
  __device__ void add_round(int node, int first, int count, Square& totals) const {
    __syncthreads();  // Nobody still reads the last round.
    if (has_row_ && in_row_ < count) stage(node, first + in_row_);
    __syncthreads();
    if (!has_samples()) return;

    const Square sums = multiply(count);
#pragma unroll
    for (int index = 0; index < side * side; ++index) {
      const auto& [cos, sin] = sums[index / side][index % side];
      Products& total = totals[index / side][index % side];
      total = {{total.cos.real + cos.real, total.cos.imag + cos.imag},
               {total.sin.real + sin.real, total.sin.imag + sin.imag}};
    }
  }

  /// Each pair of products gives a channel above its subband's middle and one below.
  __device__ void deposit(int node, Square totals, bool adds) const {
    if (!has_samples()) return;
    const Chunk& chunk = job_.chunk;
    const double* const curve =
        &job_.layers.curves[node * job_.layers.run_channels + channels_before_];
    const auto put = [&](int channel, Real real, Real imag) {
      if (channel >= chunk.channels) return;
      const double weight = job_.layers.unit * curve[channel];
      contribute(chunk.sum(row_, channel, plane(), part()), {weight * real, weight * imag}, adds);
    };
    // Unrolled, this would keep every address in a register. So the subbands move up instead.
#pragma unroll 1
    for (int middle = own_channel_ + subband / 2; middle < own_channel_ + side * subband;
         middle += subband) {
#pragma unroll
      for (int index = 0; index < side; ++index) {
        const auto [cos, sin] = totals[0][index];
        const int offset = in_row_ % threads_across * side + index;
        put(middle + offset, cos.real - sin.imag, cos.imag + sin.real);
        put(middle - 1 - offset, cos.real + sin.imag, cos.imag - sin.real);
      }
#pragma unroll
      for (int index = 1; index < side; ++index) totals[index - 1] = totals[index];
    }
  }

 private:
  __device__ bool has_samples() const {
    return has_row_ && own_channel_ < job_.chunk.channels;
  }

  __device__ void stage(int node, int source) const {
    const LayerView& layers = job_.layers;
    const SourceTerm<Real> seen(layers, baseline_, plane() * layers.rank + node, layers.nodes[node],
                                source);
    const double first = fraction_of_product(
        seen.path, job_.run.start + job_.run.step * (channels_before_ + tile_channel_));
    const double half_step = fraction_of_product(seen.path, job_.run.step / 2);
    fill(stage_.middles, 2 * job_.row_threads / threads_across,
         {first + (subband - 1) * half_step, 2 * subband * half_step, seen.dither, seen.amplitude});
    fill(stage_.offsets, 2 * threads_across,
         {half_step, 2 * half_step, seen.dither, Progression<Real>::undo(seen.dither)});
  }

  __device__ static void fill(Table& table, int halves, Progression<Real> progression) {
#pragma unroll 2
    for (int index = 0; index < halves; ++index) {
      Half half;
#pragma unroll
      for (Complex<Real>& phasor : half.phasors) phasor = progression.next();
      table[index][threadIdx.x] = half;
    }
  }

  /// The hot loop: in float, four loads for 64 multiply-adds.
  __device__ Square multiply(int count) const {
    const int first_slot = static_cast<int>(threadIdx.x) - in_row_;
    const int down = in_row_ / threads_across * 2;
    const int across = in_row_ % threads_across * 2;
    Square sums = {};
#pragma unroll 2
    for (int slot = first_slot; slot < first_slot + count; ++slot) {
      const std::array middles = {stage_.middles[down][slot], stage_.middles[down + 1][slot]};
      const std::array offsets = {stage_.offsets[across][slot], stage_.offsets[across + 1][slot]};
#pragma unroll
      for (int index = 0; index < side * side; ++index) {
        const Complex<Real> middle = element(middles, index / side);
        const Complex<Real> offset = element(offsets, index % side);
        auto& [cos, sin] = sums[index / side][index % side];
        cos = {std::fma(middle.real, offset.real, cos.real),
               std::fma(middle.imag, offset.real, cos.imag)};
        sin = {std::fma(middle.real, offset.imag, sin.real),
               std::fma(middle.imag, offset.imag, sin.imag)};
      }
    }
    return sums;
  }

  __device__ static Complex<Real> element(const std::array<Half, 2>& halves, int index) {
    return halves[index / (side / 2)].phasors[index % (side / 2)];
  }

  const FactoredJob& job_;
  Stage& stage_;
  int in_row_;
  int row_;
  int tile_channel_;
  int own_channel_;
  int channels_before_;  ///< The run's, before the chunk's first.
  bool has_row_ = false;
  Baseline baseline_;
};

template <typename Real>
__global__ void __launch_bounds__(factored_threads, resident_tiles)
    multiply_tiles(const FactoredJob job) {
  const RowThread<Real> thread(job);
  const auto start = [&](int part) {
    return job.first_source + start_of_part(part, job.parts, job.last_source - job.first_source);
  };
  const int first = start(thread.part());
  const int end = start(thread.part() + 1);
  bool adds = job.chunk.adds && thread.part() == 0;
  for (int node = 0; node < job.layers.rank; ++node) {
    for (int source = first; source < end; adds = true) {
      const int last = std::min(source + rounds_per_deposit * job.row_threads, end);
      typename RowThread<Real>::Square totals = {};
#pragma unroll 1
      for (; source < last; source += job.row_threads) {
        thread.add_round(node, source, std::min(job.row_threads, last - source), totals);
      }
      thread.deposit(node, totals, adds);
    }
  }
}

template <typename Real>
void enqueue_products(FactoredJob job, const Stream& stream) {
  const unsigned needed =
      blocks_for(job.chunk.channels, square_side<Real> * subband_channels<Real>);
  const int columns =
      std::min({static_cast<int>(std::bit_ceil(needed)), threads_across, job.chunk.tile_columns});
  job.row_threads = columns * threads_across;
  LaunchShape tiles = {{blocks_for(job.chunk.rows, factored_threads / job.row_threads),
                        blocks_for(static_cast<int>(needed), columns)},
                       factored_threads,
                       sizeof(typename RowThread<Real>::Stage)};
  const int parts = parts_to_fill(job.chunk, tiles.blocks.x * tiles.blocks.y * job.chunk.planes,
                                  resident_tiles, job.layers.sources);
  const int at_once = sources_per_launch / job.layers.rank / (job.layers.in_float ? 1 : 16) * parts;
  for (; job.first_source < job.layers.sources; job.first_source = job.last_source) {
    job.last_source = std::min(job.first_source + at_once, job.layers.sources);
    job.parts = std::min(parts, job.last_source - job.first_source);
    tiles.blocks.z = job.chunk.planes * job.parts;
    launch("the launch of multiply_tiles", multiply_tiles<Real>, tiles, job, stream);
    enqueue_adding_parts(job.chunk, job.parts, stream);
    job.chunk.adds = true;
  }
}

}  // namespace

void enqueue_factored(const Chunk& chunk, const LayerView& layers, const ChannelRun& run,
                      const Stream& stream) {
  const FactoredJob job = {chunk, layers, run, 0, 0, 0, 0};
  if (layers.in_float) return enqueue_products<float>(job, stream);
  enqueue_products<double>(job, stream);
}

}  // namespace skymodel::cuda
