// Built once for each instruction set: see cpu/simd/vector.hpp.
//
// Spreading each source over its neighbours would make overlapping stores, which stall. So a source
// adds only to its own cell: its phasor times the powers of its place in the cell. The kernel is a
// polynomial in that place, and is applied to these moments once for each cell.

#include "cpu/simd/kernels.hpp"
#include "cpu/simd/packed_terms.hpp"
#include "cpu/simd/pairs.hpp"

namespace skymodel::cpu::SKYMODEL_ISA {
namespace {

constexpr double whole_in_low_bits = 0x1.8p52;

/// The cells that a cluster's delays can fall in, on one row.
struct Window {
  std::ptrdiff_t centre;
  std::ptrdiff_t half;
  /// Neighbouring sources add to different copies, so that none waits for the one before it.
  std::ptrdiff_t copies;

  std::ptrdiff_t cells() const { return 2 * half + 1; }
};

template <typename Real>
Window window_of(const Baseline& row, const Cluster& cluster, const DelayAxis<Real>& axis,
                 std::size_t cell_bytes) {
  const auto& [l, m, n] = cluster.centre;
  const auto span = [&](const Cosines& size) {
    return __builtin_fabs(row.u * size.l) + __builtin_fabs(row.v * size.m) +
           __builtin_fabs(row.w * size.n_minus_1);
  };
  const auto cells = static_cast<double>(axis.cells);
  const double spread = span(cluster.half_size) + 0x1p-48 * span(cluster.centre);
  const double turns = fraction(splat((row.u * l + row.v * m + row.w * n) * axis.step))[0];
  const double half = std::min(spread * __builtin_fabs(axis.step) * cells + 2, cells / 2);
  Window window = {__builtin_lround(turns * cells), static_cast<std::ptrdiff_t>(half), 1};
  const std::size_t most_bytes =
      std::min(repeated_cell_bytes, (cluster.last - cluster.first) / 8 * cell_bytes);
  while (window.copies < 16 && 2 * window.copies * window.cells() * cell_bytes <= most_bytes)
    window.copies *= 2;
  return window;
}

template <typename Real, int Moments>
class Spreader {
 public:
  Spreader(const PackedView<Real>& sources, const Baseline& row, const Cluster& cluster,
           const DelayAxis<Real>& axis, const DelayRow<Real>& job)
      : sources_(sources),
        row_(row),
        axis_(axis),
        job_(job),
        cell_size_(std::ptrdiff_t{2} * Moments * sources.layers),
        window_(window_of(row, cluster, axis, cell_size_ * sizeof(Real))),
        cells_(job.moments + axis.width * cell_size_) {
    for (std::ptrdiff_t lane = 0; lane < std::ssize(origins_); ++lane) {
      origins_[lane] =
          whole_in_low_bits +
          static_cast<double>(window_.half + (lane & (window_.copies - 1)) * window_.cells());
    }
  }

  void add(std::size_t first, std::size_t count) {
    const Real* const amplitudes =
        amplitudes_of(sources_, row_, first, first + count, job_.amplitudes);
    if (sources_.layers == 1) {
      prepare<true>(first, count, amplitudes);
      scatter<true>(count, amplitudes);
    } else {
      prepare<false>(first, count, amplitudes);
      scatter<false>(count, amplitudes);
    }
  }

  /// Adds the cells to the grids, and clears them.
  void flush() const {
    const std::ptrdiff_t used = window_.cells() * cell_size_;
    for (std::ptrdiff_t index = 0; window_.copies > 1 && index < used; index += size) {
      Vector<Real> sum = load(cells_ + index);
      for (std::ptrdiff_t copy = 1; copy < window_.copies; ++copy) {
        sum += load(cells_ + copy * used + index);
        store(cells_ + copy * used + index, Vector<Real>{});
      }
      store(cells_ + index, sum);
    }
    for (int layer = 0; layer < sources_.layers; ++layer) {
      convolve(cells_ + 2 * Moments * layer, job_.grids + 2 * axis_.cells * layer);
    }
    std::memset(cells_, 0, used * sizeof(Real));
  }

 private:
  static constexpr int size = lanes<Real>;
  static constexpr int vectors = 2 * Moments / size;  ///< In one layer of a cell.
  static constexpr int squarings = std::countr_zero(unsigned{size / 2});

  using Layer = std::array<Vector<Real>, vectors>;

  /// One layer has its amplitudes folded into the phasors.
  template <bool OneLayer>
  void prepare(std::size_t first, std::size_t count, const Real* amplitudes) {
    const Dither<Real>& dither = *axis_.dither;
    const Baseline row = row_;
    const Doubles cells = splat(static_cast<double>(axis_.cells));
    const Doubles centre = static_cast<double>(window_.centre) / cells;
    const Doubles carrier = splat(axis_.carrier);
    const Doubles step = splat(axis_.step);
    std::array<Vector<Real>, stage_size / size> phases;
    for (std::size_t source = 0; source < count; source += size) {
      const Wide<Real> paths = paths_of(sources_, row, first + source);
      Wide<Real> turns;
      Wide<Real> places;
      for (std::size_t part = 0; part < paths.size(); ++part) {
        const std::size_t lane = source + part * lanes<double>;
        turns[part] =
            fraction(fma(paths[part], carrier, load(&dither.turns[(first + lane) % dither.size])));
        const Doubles delay = fraction(fma(paths[part], step, -centre));
        const Doubles origin = load(&origins_[lane % pack_size]);
        const Doubles cell = fma(delay, cells, origin);
        places[part] = fma(delay, cells, origin - cell);
        store(&cell_of_[lane], cell);
      }
      phases[source / size] = narrow(turns);
      Vector<Real> power = narrow(places);
      for (auto& powers : powers_) {
        store(&powers[source], power);
        power *= power;
      }
    }
    for (std::size_t source = 0; source < count; source += size) {
      const auto [cos, sin] = phasor<Real>(phases[source / size]);
      Vector<Real> undo_cos = load(&dither.cos[(first + source) % dither.size]);
      Vector<Real> undo_sin = load(&dither.sin[(first + source) % dither.size]);
      if constexpr (OneLayer) {
        undo_cos *= load(amplitudes + source);
        undo_sin *= load(amplitudes + source);
      }
      store_pairs(&phasors_[2 * source], fma(cos, undo_cos, sin * undo_sin),
                  fma(sin, undo_cos, -cos * undo_sin));
    }
  }

  [[gnu::always_inline]] Layer moments_of(std::size_t source) const {
    Layer moments = {splat_pair(&phasors_[2 * source])};
    if constexpr (squarings > 0) moments[0] = times_where<2>(moments[0], powers_[0][source]);
    if constexpr (squarings > 1) moments[0] = times_where<4>(moments[0], powers_[1][source]);
    if constexpr (squarings > 2) moments[0] = times_where<8>(moments[0], powers_[2][source]);
    for (int index = 1; index < vectors; ++index) {
      moments[index] = moments[index - 1] * powers_.back()[source];
    }
    return moments;
  }

  /// The hot loop. A load may have to wait until the address of every earlier store is known, so
  /// several addresses are found before any of them is stored to.
  template <bool OneLayer>
  void scatter(std::size_t count, const Real* amplitudes) const {
    constexpr int together = 8;
    const int layers = OneLayer ? 1 : sources_.layers;
    const std::size_t cell_size = std::size_t{2} * Moments * layers;
    Real* const cells = cells_;
    for (std::size_t first = 0; first < count; first += together) {
      std::array<Real*, together> sums;
#pragma GCC unroll 8
      for (int next = 0; next < together; ++next) {
        sums[next] = cells + cell_size * static_cast<std::uint32_t>(
                                             std::bit_cast<std::uint64_t>(cell_of_[first + next]));
        asm volatile("" : "+r"(sums[next]));  // Keeps the compiler from putting it off.
      }
      const Real* const amplitude = amplitudes + place_of(first, layers);
#pragma GCC unroll 8
      for (int next = 0; next < together; ++next) {
        const Layer moments = moments_of(first + next);
        for (int layer = 0; layer < layers; ++layer) {
          for (int index = 0; index < vectors; ++index) {
            Real* const sum = sums[next] + (layer * vectors + index) * size;
            store(sum, OneLayer ? load(sum) + moments[index]
                                : fma(splat(amplitude[layer * pack_size + next]), moments[index],
                                      load(sum)));
          }
        }
      }
    }
  }

  void convolve(const Real* cells, Real* grid) const {
    constexpr int together = 4;  // Independent sums, which share each tap.
    const int width = axis_.width;
    const auto period = static_cast<std::ptrdiff_t>(axis_.cells);
    std::ptrdiff_t point = ((window_.centre - window_.half - width / 2) % period + period) % period;
    for (std::ptrdiff_t last = 0; last < window_.cells() + width - 1; last += together) {
      std::array<Vector<Real>, together> sums = {};
      for (int tap = 0; tap < width; ++tap) {
        for (int index = 0; index < vectors; ++index) {
          const Vector<Real> weights = load(axis_.taps + (tap * vectors + index) * size);
          for (int next = 0; next < together; ++next) {
            sums[next] = fma(weights, load(cells + (last + next - tap) * cell_size_ + index * size),
                             sums[next]);
          }
        }
      }
      for (const Vector<Real>& sum : sums) {
        add_pairs(grid + 2 * point, sum);
        point = point + 1 == period ? 0 : point + 1;
      }
    }
  }

  const PackedView<Real>& sources_;
  const Baseline& row_;
  const DelayAxis<Real>& axis_;
  const DelayRow<Real>& job_;
  std::ptrdiff_t cell_size_;
  Window window_;
  Real* cells_;
  alignas(64) std::array<double, pack_size> origins_;
  alignas(64) std::array<double, stage_size> cell_of_;  ///< In the low bits.
  alignas(64) std::array<Real, 2 * stage_size> phasors_;
  /// The place in the cell, to the power of 1, 2, 4 and so on.
  alignas(64) std::array<std::array<Real, stage_size>, squarings + (vectors > 1 ? 1 : 0)> powers_;
};

template <typename Real, int Moments>
void spread(const PackedView<Real>& sources, const Baseline& row, const Cluster& cluster,
            const DelayAxis<Real>& axis, const DelayRow<Real>& job) {
  Spreader<Real, Moments> spreader(sources, row, cluster, axis, job);
  for (std::size_t first = cluster.first; first < cluster.last; first += stage_size) {
    // The last pack is padded with sources of no flux.
    spreader.add(first, std::min(stage_size,
                                 (cluster.last - first + pack_size - 1) / pack_size * pack_size));
  }
  spreader.flush();
}

}  // namespace

template <typename Real>
void delay(const PackedView<Real>& sources, const Baseline& row, const Cluster& cluster,
           const DelayAxis<Real>& axis, const DelayRow<Real>& job) {
  if constexpr (std::is_same_v<Real, double>) {
    if (axis.moments == 12) return spread<Real, 12>(sources, row, cluster, axis, job);
  }
  spread<Real, 8>(sources, row, cluster, axis, job);
}

template <typename Real>
void interpolate(const CombTaps<Real>& job, const Real* comb, Real* spectrum) {
  const Real* weights = job.weights;
  for (std::size_t channel = 0; channel < job.channels; ++channel, spectrum += 2) {
    const Real* const points = comb + 2 * std::size_t{job.first_taps[channel]};
    Vector<Real> sum = {};
    for (int at = 0; at < 2 * job.taps; at += lanes<Real>, weights += lanes<Real>) {
      sum = fma(load(points + at), load(weights), sum);
    }
    std::array<Real, 2> total = {};
    add_pairs(total.data(), sum);
    spectrum[0] = total[0];
    spectrum[1] = total[1];
  }
}

template void interpolate(const CombTaps<float>&, const float*, float*);
template void interpolate(const CombTaps<double>&, const double*, double*);
template void delay(const PackedView<float>&, const Baseline&, const Cluster&,
                    const DelayAxis<float>&, const DelayRow<float>&);
template void delay(const PackedView<double>&, const Baseline&, const Cluster&,
                    const DelayAxis<double>&, const DelayRow<double>&);

}  // namespace skymodel::cpu::SKYMODEL_ISA
