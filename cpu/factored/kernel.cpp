// Built once for each instruction set: see cpu/simd/vector.hpp.
//
// The channels are cut into blocks, two vectors wide. In a block, a source's phasor is its value A
// at the middle times cos +- i sin of an offset that every block shares. So the four real sums of
// A's parts times the cosine and the sine give both halves: two multiply-adds a term.
// The values A are factored too: those of the first granule of channels are turned to each other.

#include "cpu/simd/kernels.hpp"
#include "cpu/simd/packed_terms.hpp"
#include "cpu/simd/pairs.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

/// As many blocks as have their four sums in registers.
constexpr std::size_t blocks_at_once = sizeof(Floats) == 64 ? 4 : 2;

template <typename Real>
struct Middles {
  std::array<Real, stage_size> real;
  std::array<Real, stage_size> imag;
};

/// The hot loop. `sums` is [block][4][lane].
template <typename Real>
[[gnu::always_inline]] inline void multiply(const Middles<Real>* middles,
                                            const Phasor<Real>* offsets, std::size_t count,
                                            bool adds, Real* sums) {
  std::array<Vector<Real>, 4 * blocks_at_once> sum = {};
#pragma GCC unroll 2
  for (std::size_t source = 0; source < count; ++source) {
    const auto& [cos, sin] = offsets[source];
#pragma GCC unroll 4
    for (std::size_t block = 0; block < blocks_at_once; ++block) {
      const Vector<Real> real = splat(middles[block].real[source]);
      const Vector<Real> imag = splat(middles[block].imag[source]);
      sum[4 * block] = fma(real, cos, sum[4 * block]);
      sum[4 * block + 1] = fma(imag, cos, sum[4 * block + 1]);
      sum[4 * block + 2] = fma(real, sin, sum[4 * block + 2]);
      sum[4 * block + 3] = fma(imag, sin, sum[4 * block + 3]);
    }
  }
#pragma GCC unroll 16
  for (std::size_t index = 0; index < sum.size(); ++index, sums += lanes<Real>) {
    store(sums, adds ? load(sums) + sum[index] : sum[index]);
  }
}

template <typename Real>
void unfold(const Real* sums, std::size_t blocks, Real* spectrum) {
  constexpr std::size_t size = lanes<Real>;
  for (std::size_t block = 0; block < blocks; ++block, sums += 4 * size, spectrum += 4 * size) {
    const Vector<Real> real_cos = load(sums);
    const Vector<Real> imag_cos = load(sums + size);
    const Vector<Real> real_sin = load(sums + 2 * size);
    const Vector<Real> imag_sin = load(sums + 3 * size);
    store_pairs(spectrum, reversed(real_cos + imag_sin), reversed(imag_cos - real_sin));
    store_pairs(spectrum + 2 * size, real_cos - imag_sin, imag_cos + real_sin);
  }
}

template <typename Real>
class FactoredStage {
 public:
  FactoredStage(const PackedView<Real>& sources, const Baseline& row, const FactoredRow<Real>& job,
                std::size_t first)
      : job_(job),
        layers_(sources.layers),
        adds_(first > 0),
        count_(std::min(stage_size, sources.count - first)),
        amplitudes_(amplitudes_of(sources, row, first, first + count_, job.amplitudes)) {
    for (std::size_t source = 0; source < count_; source += size) {
      paths_[source / size] = paths_of(sources, row, first + source);
      shifts_[source / size] = {splat<Real>(1), splat<Real>(0)};
    }
    Wide<Real> steps;
    for (std::size_t lane = 0; lane < size; ++lane) {
      steps[lane / lanes<double>][lane % lanes<double>] =
          (static_cast<double>(lane) + 0.5) * job.run.step;
    }
    // A loop for each step keeps the dependency chains short enough to overlap.
    for (std::size_t source = 0; source < count_; ++source) {
      const double path = reinterpret_cast<const double*>(paths_.data())[source];
      Wide<Real> turns = steps;
      for (Doubles& each : turns) each = fraction(each * path);
      offsets_[source].sin = narrow(turns);
    }
    for (std::size_t source = 0; source < count_; ++source) {
      offsets_[source] = phasor<Real>(offsets_[source].sin);
    }
    for (std::size_t source = 0; source < count_; source += size) {
#pragma GCC unroll 4
      for (std::size_t block = 0; block < blocks; ++block) {
        const double middle = static_cast<double>((2 * block + 1) * size) - 0.5;
        first_[source / size][block] =
            phasors_at<Real>(paths_[source / size], job.run.per_metre(middle));
      }
    }
  }

  /// One granule of channels. They must come in order.
  void sum(std::size_t first_channel) {
    for (int layer = 0; layer < layers_; ++layer) {
      alignas(64) std::array<Middles<Real>, blocks> middles;
      for (std::size_t source = 0; source < count_; source += size) {
        const Vector<Real> amplitude =
            load(amplitudes_ + place_of(source, layers_) + layer * pack_size);
        const Vector<Real> real = amplitude * shifts_[source / size].cos;
        const Vector<Real> imag = amplitude * shifts_[source / size].sin;
#pragma GCC unroll 8
        for (std::size_t block = 0; block < blocks; ++block) {
          const auto& [cos, sin] = first_[source / size][block];
          store(&middles[block].real[source], fma(-imag, sin, real * cos));
          store(&middles[block].imag[source], fma(real, sin, imag * cos));
        }
      }
      // Now, so that their long chains of operations overlap with the products.
      if (layer + 1 == layers_) shift_to(first_channel + factored_granule);
      for (std::size_t block = 0; block < blocks; block += blocks_at_once) {
        const std::size_t channel = first_channel + 2 * size * block;
        if (channel >= job_.run.count) break;
        multiply(&middles[block], offsets_.data(), count_, adds_,
                 job_.sums + 2 * (layer * job_.padded_channels + channel));
      }
    }
  }

 private:
  static constexpr std::size_t size = lanes<Real>;
  static constexpr std::size_t blocks = factored_granule / (2 * size);

  void shift_to(std::size_t channel) {
    if (channel >= job_.run.count) return;
    const double shift = static_cast<double>(channel) * job_.run.step;
    for (std::size_t source = 0; source < count_; source += size) {
      shifts_[source / size] = phasors_at<Real>(paths_[source / size], shift);
    }
  }

  const FactoredRow<Real>& job_;
  int layers_;
  bool adds_;
  std::size_t count_;
  const Real* amplitudes_;
  std::array<Wide<Real>, stage_size / size> paths_;
  std::array<Phasor<Real>, stage_size / size> shifts_;  ///< From the first granule to the next.
  std::array<Phasor<Real>, stage_size> offsets_;
  std::array<std::array<Phasor<Real>, blocks>, stage_size / size> first_;
};

}  // namespace

template <typename Real>
void factored(const PackedView<Real>& sources, const Baseline& row, const FactoredRow<Real>& job) {
  constexpr std::size_t block = 2 * lanes<Real>;
  static_assert(factored_granule % (blocks_at_once * block) == 0);
  for (std::size_t first = 0; first < sources.count; first += stage_size) {
    FactoredStage<Real> stage(sources, row, job, first);
    for (std::size_t channel = 0; channel < job.run.count; channel += factored_granule) {
      stage.sum(channel);
    }
  }
  for (int layer = 0; layer < sources.layers; ++layer) {
    const std::size_t at = 2 * job.padded_channels * layer;
    unfold(job.sums + at, (job.run.count + block - 1) / block, job.layers + at);
  }
}

template void factored(const PackedView<float>&, const Baseline&, const FactoredRow<float>&);
template void factored(const PackedView<double>&, const Baseline&, const FactoredRow<double>&);

}  // namespace skymodel::cpu::SKYMODEL_ISA
