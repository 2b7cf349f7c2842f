#pragma once

#include <array>

#include "core/sky/sources.hpp"
#include "cuda/terms/math.cuh"

// The two ways from a source's path difference on a row, in metres, to its phasors at a thread's
// channels. `prepare` runs once for each row and source of a tile, and its Seed is shared by the
// threads of that row. `phasors` includes the batch's dither, and `undo` takes it out again.

namespace skymodel::cuda {

/// The channels of a tile, and the place of one thread's first among them.
struct TileChannels {
  /// The last channel stands in for any beyond it, whose sums are never stored.
  __device__ const Channel& channel(int index) const {
    return first[index < count ? index : count - 1];
  }
  __device__ double per_metre(int index) const { return channel(index).per_metre; }

  const Channel* first;
  int count;
  int own;
};

template <typename Real>
__device__ Complex<Real> undo_of(const Batch& batch) {
  return {static_cast<Real>(batch.undo_real), static_cast<Real>(batch.undo_imag)};
}

/// For even channels. Whole turns leave the tile's first phase and its step in double, and integers
/// carry the phase on from there.
///
/// The special-function unit would be the bottleneck, so __sincosf serves every other channel, and
/// the one after it is a rotation away. That leaves the unit and the multipliers equally busy.
template <int Channels>
class SteppedPhases {
 public:
  using Real = float;
  static constexpr int channels = Channels;
  static_assert(Channels % 2 == 0);

  struct alignas(16) Seed {
    Phase first;
    Phase step;
    Complex<float> rotation;
  };

  __device__ explicit SteppedPhases(const TileChannels& tile)
      : first_(tile.per_metre(0)),
        step_(tile.count == 1 ? 0 : (tile.per_metre(tile.count - 1) - first_) / (tile.count - 1)),
        own_(tile.own) {}

  /// Each rounding here would be the same in every batch of coinciding sources, so the shift goes
  /// into all three: into the step below its last place, where it makes the rounding unbiased.
  __device__ Seed prepare(double path, double shift) const {
    const Phase step = phase_of(fraction_of_product(path, step_) + (shift - 0.5) * 0x1p-32);
    return {phase_of(fraction_of_product(path, first_), shift), step,
            fine_phasor(step + phase_of(shift))};
  }

  __device__ std::array<Complex<float>, Channels> phasors(Seed seed, double /*shift*/) const {
    std::array<Complex<float>, Channels> result;
#pragma unroll
    for (int channel = 0; channel < Channels; channel += 2) {
      result[channel] = fast_phasor(seed.first + seed.step * (own_ + channel));
      result[channel + 1] = result[channel] * seed.rotation;
    }
    return result;
  }

  /// For even channels and for odd ones, which were shifted twice.
  __device__ static std::array<Complex<float>, 2> undo(const Batch& batch) {
    const Complex<float> once = undo_of<float>(batch);
    return {once, once * fine_phasor(-phase_of(batch.shift))};
  }

 private:
  double first_;
  double step_;
  Phase own_;
};

/// For any channels, all in double.
template <int Channels>
class DoublePhases {
 public:
  using Real = double;
  using Seed = double;
  static constexpr int channels = Channels;

  __device__ explicit DoublePhases(const TileChannels& tile) {
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel) {
      per_metre_[channel] = tile.per_metre(tile.own + channel);
    }
  }

  __device__ static Seed prepare(double path, double /*shift*/) {
    return path;
  }

  __device__ std::array<Complex<Real>, Channels> phasors(Seed path, double shift) const {
    std::array<Complex<Real>, Channels> result;
#pragma unroll
    for (int channel = 0; channel < Channels; ++channel) {
      const double turns = fraction_of_product(path, per_metre_[channel]);
      sincospi(2 * (turns + shift), &result[channel].imag, &result[channel].real);
    }
    return result;
  }

  __device__ static std::array<Complex<Real>, 2> undo(const Batch& batch) {
    return {undo_of<Real>(batch), undo_of<Real>(batch)};
  }

 private:
  std::array<double, Channels> per_metre_;
};

}  // namespace skymodel::cuda
