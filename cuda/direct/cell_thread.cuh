#pragma once

#include "cuda/direct/pass.cuh"
#include "cuda/terms/layers.cuh"

// Channels that are uneven or few have no step to share, so each term needs a phase of its own. In
// double that would be most of the work on a consumer GPU. Here a thread takes one channel of one
// row, and forms its phases in integers and its Gaussians' radii in pairs of floats.

namespace skymodel::cuda {

/// A number of turns less its whole ones, to 96 bits.
class FineTurns {
 public:
  FineTurns() = default;

  __device__ explicit FineTurns(double turns) {
    // Every step is exact.
    double rest = std::abs(turns);
    rest -= std::floor(rest);
#pragma unroll
    for (std::uint32_t& word : words_) {
      const double whole = std::floor(rest * 0x1p32);
      rest = rest * 0x1p32 - whole;
      word = static_cast<std::uint32_t>(whole) ^ (turns < 0 ? ~0U : 0U);
    }
  }

  /// Whole turns overflow away. The carries that are left out are worth under 1e-9 turn.
  __device__ Phase times(std::uint64_t factor) const {
    const auto high = static_cast<std::uint32_t>(factor >> 32);
    const auto low = static_cast<std::uint32_t>(factor);
    return words_[0] * low + words_[1] * high + __umulhi(words_[1], low) +
           __umulhi(words_[2], high);
  }

 private:
  std::array<std::uint32_t, 3> words_;  ///< The most significant first.
};

/// As good as the sum in double, rounded to float, unless the terms cancel to under 1e-7 of
/// themselves.
__device__ inline float dot(const FloatPairs& a, const FloatPairs& b) {
  std::array<float, 3> products;
  float lost = 0;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    products[axis] = a.high[axis] * b.high[axis];
    lost += std::fma(a.high[axis], b.high[axis], -products[axis]);
    lost = std::fma(a.high[axis], b.low[axis], std::fma(a.low[axis], b.high[axis], lost));
  }
  const float sum = products[0] + products[1];
  const float second = sum - products[0];
  lost += (products[0] - (sum - second)) + (products[1] - second);
  return (sum + products[2]) + lost;
}

/// A warp's threads differ in row first, so that they read the same fluxes.
template <Taper Kind, int Planes>
class CellThread {
  using Fluxes = FluxGroup<float, 1, Planes>;
  static constexpr bool gaussian = Kind == Taper::gaussian;
  static_assert(batch_size * sizeof(Fluxes) <= work_bytes_per_channel);

 public:
  using Real = float;
  static constexpr int channels = 1;
  static constexpr int planes = Planes;
  static constexpr int resident_blocks = 4;

  struct Stage {
    std::array<FixedCosines, batch_size> directions;
    std::array<FloatEllipse, gaussian ? batch_size : 1> ellipses;
    // Rounded once for the batch. Left to the compiler, that would be redone in the loop.
    float inverse_gain;
    float shift;
  };

  static dim3 lay_out(const Pass& pass) {
    return blocks_for(pass.chunk.rows * pass.chunk.channels, direct_threads);
  }

  __device__ explicit CellThread(const Pass& pass)
      : pass_(pass),
        stage_(shared_memory<Stage>()),
        row_(global_thread() % pass.chunk.rows),
        channel_(global_thread() / pass.chunk.rows) {
    if (channel_ >= pass.chunk.channels) return;
    const Baseline row = pass.chunk.baselines[row_];
    has_row_ = pass.chunk.wants(row_, row);
    if (!has_row_) return;
    const double per_metre = pass.channels[channel_].per_metre;
    const std::array wavelengths = {row.u * per_metre, row.v * per_metre, row.w * per_metre};
    wavelengths_ = FloatPairs::of(wavelengths);
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      turns_[axis] = FineTurns(wavelengths[axis] * pass.cosine_units[axis]);
      centre_ += turns_[axis].times(FixedCosines::zero);
    }
  }

  __device__ bool has_row() const {
    return has_row_;
  }

  /// Every thread of the block must call this, with or without a sample of its own.
  __device__ void sum_batch(int batch_index) {
    const Batch batch = pass_.run.batches[batch_index];
    __syncthreads();  // Nobody still reads the last batch.
    if (const auto source = static_cast<int>(threadIdx.x); source < batch.count) {
      stage_.directions[source] = pass_.fixed_directions[batch.first + source];
      if (gaussian) stage_.ellipses[source] = pass_.float_ellipses[batch.first + source];
    }
    if (gaussian && threadIdx.x == 0) {
      stage_.inverse_gain = static_cast<float>(1 / batch.gain);
      stage_.shift = static_cast<float>(batch.shift);
    }
    __syncthreads();
    if (!has_row_) return;

    const auto sums = sum_terms(batch, batch_index);
    const Complex<float> undo = {static_cast<float>(batch.undo_real),
                                 static_cast<float>(batch.undo_imag)};
#pragma unroll
    for (int plane = 0; plane < Planes; ++plane) {
      const Complex<float> sum = sums[plane] * undo;
      real_[plane].add(sum.real);
      imag_[plane].add(sum.imag);
    }
  }

  __device__ void write_totals() const {
    if (!has_row_) return;
    const Chunk& chunk = pass_.chunk;
    const auto part = static_cast<int>(blockIdx.z);
#pragma unroll
    for (int plane = 0; plane < Planes; ++plane) {
      if (plane >= chunk.planes) continue;
      contribute(chunk.sum(row_, channel_, plane, part),
                 {real_[plane].value(), imag_[plane].value()}, chunk.adds && part == 0);
    }
  }

 private:
  /// The hot loop.
  __device__ std::array<Complex<float>, Planes> sum_terms(const Batch& batch,
                                                          int batch_index) const {
    const int first = batch_index * batch_size * pass_.groups + (pass_.run.flat ? 0 : channel_);
    const Fluxes* const table = reinterpret_cast<const Fluxes*>(pass_.chunk.work) + first;
    const Phase start = phase_of(batch.shift) - centre_;
    std::array<Complex<float>, Planes> sums = {};
#pragma unroll 4
    for (int source = 0; source < batch.count; ++source) {
      const auto [l, m, n] = stage_.directions[source];
      const Complex<float> phasor =
          fast_phasor(start + turns_[0].times(l) + turns_[1].times(m) + turns_[2].times(n));
      float envelope = 1;
      if constexpr (gaussian) {
        const FloatEllipse ellipse = stage_.ellipses[source];
        const float along = dot(wavelengths_, ellipse.major);
        const float across = dot(wavelengths_, ellipse.minor);
        envelope = power_of_two(
            std::fma(std::fma(along, along, across * across), -stage_.inverse_gain, -stage_.shift));
      }
      const int at = source * pass_.groups;
      const Fluxes fluxes = table[at];
#pragma unroll
      for (int plane = 0; plane < Planes; ++plane) {
        const float flux = fluxes.flux[0][plane] * envelope;
        sums[plane] = {std::fma(flux, phasor.real, sums[plane].real),
                       std::fma(flux, phasor.imag, sums[plane].imag)};
      }
    }
    return sums;
  }

  const Pass& pass_;
  Stage& stage_;
  int row_;
  int channel_;
  bool has_row_ = false;
  std::array<FineTurns, 3> turns_ = {};  ///< For one unit of each cosine.
  Phase centre_ = 0;                     ///< What those give a source at the phase centre.
  FloatPairs wavelengths_ = {};
  std::array<Total<float>, Planes> real_;
  std::array<Total<float>, Planes> imag_;
};

}  // namespace skymodel::cuda
