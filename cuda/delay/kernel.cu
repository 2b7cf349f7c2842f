// The delay method's two kernels, which come before and after its FFT.
//
// A block spreads one layer of one row in shared memory, a thread to a source. It adds integers,
// because only those of 32 bits have atomic additions of one instruction there, and because their
// sum does not depend on the threads' order. It holds only the cells that the row's delays can
// reach. A short baseline crowds every source into a few, so those are repeated, up to once for
// each thread of a warp: the fewer the cells, the fewer threads meet at an address or a bank.

#include <algorithm>
#include <bit>
#include <type_traits>

#include "cuda/delay/kernel.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/terms/source_split.cuh"

namespace skymodel::cuda {
namespace {

constexpr int delay_threads = 256;
constexpr int resident_spreaders = 2;  ///< On a multiprocessor, at least. Double may not fit two.
constexpr int warp_threads = 32;
constexpr int most_taps = SpreadingKernel::widest / 2 + 1;

template <typename Real>
struct Spreading : DelayView {
  static constexpr int terms = sizeof(Real) == 4 ? 8 : 12;
  /// With the margins, so that a grid of a power of two fits whole.
  static constexpr int most_slots = (32 << 10) / int{sizeof(Complex<Real>)} + 2 * most_taps;

  DelayJob job;
  int slots;  ///< In shared memory.
  int most_copies;
  /// The polynomials of the middle tap and of those above it, which those below mirror.
  std::array<std::array<Real, terms>, most_taps> taps = {};
  int first_batch = 0;  ///< Counted from the first of the grid's own part.
};

/// Integers in shared memory, as wide as Real and in two's complement. Each word of 32 bits has an
/// array of its own, so that neighbouring slots are in different banks.
template <typename Real>
class Counters {
  static constexpr bool wide = sizeof(Real) == 8;

 public:
  using Integer = std::conditional_t<wide, std::uint64_t, std::uint32_t>;

  __device__ Counters(bool imaginary, int slots)
      : low_(&shared_memory<unsigned>() + (imaginary ? slots + (wide ? slots : 0) : 0)),
        slots_(slots) {}

  __device__ void add(int slot, Real value) const {
    if constexpr (wide) {
      // Whichever thread makes the low word overflow carries for it.
      const std::uint64_t whole = __double2ll_rn(value);
      const auto low = static_cast<unsigned>(whole);
      const unsigned carry = atomicAdd(low_ + slot, low) + low < low ? 1 : 0;
      atomicAdd(low_ + slots_ + slot, static_cast<unsigned>(whole >> 32) + carry);
    } else {
      atomicAdd(low_ + slot, static_cast<unsigned>(__float2int_rn(value)));
    }
  }

  __device__ Integer operator[](int slot) const {
    if constexpr (wide) {
      return Integer{low_[slots_ + slot]} << 32 | low_[slot];
    } else {
      return low_[slot];
    }
  }

  __device__ void clear(int slot) const {
    low_[slot] = 0;
    if constexpr (wide) low_[slots_ + slot] = 0;
  }

 private:
  unsigned* low_;
  int slots_;
};

constexpr int batches_per_launch = sources_per_launch / sources_per_delay_batch;

/// With a comb, the cell that the centre's delay is in, before it wraps. It becomes cell 0.
__device__ inline double middle_cell(const DelayView& axis, const Baseline& row) {
  return std::rint(path_of(row, axis.centre) * axis.step * axis.cells);
}

template <typename Real>
class RowSpreader {
  using Integer = Counters<Real>::Integer;

 public:
  __device__ RowSpreader(const Spreading<Real>& plan, const Baseline& row, int layer)
      : plan_(plan),
        row_(row),
        layer_(layer),
        node_(plan.job.layers.nodes[layer % plan.job.layers.rank]),
        real_(false, plan.slots),
        imag_(true, plan.slots),
        grid_(reinterpret_cast<Complex<Real>*>(plan.job.chunk.work) + blockIdx.x * plan.cells) {
    const double metres = longest_path(plan.half_size) + 0x1p-48 * longest_path(plan.centre);
    const auto half = static_cast<int>(
        std::min(metres * std::abs(plan.step) + 2.0 / plan.cells, 0.5) * plan.cells);
    int middle = place_of(path_of(row, plan.centre)).cell;
    // A comb's cells are a power of two.
    if (plan.comb.taps > 0)
      middle = static_cast<int>(static_cast<long long>(middle_cell(plan, row)) & (plan.cells - 1));
    origin_ = wrapped(middle - half);
    reached_ = std::min(2 * half + 1, plan.cells);
    stretch_ = std::min(reached_, plan.slots - 2 * plan.wing);
    while (copies_ < plan.most_copies && 2 * copies_ * held() <= plan.slots) copies_ *= 2;
  }

  /// A row that reaches more cells than shared memory holds takes them a stretch at a time.
  __device__ void spread(int part) const {
    const auto thread = static_cast<int>(threadIdx.x);
    const auto threads = static_cast<int>(blockDim.x);
    if (plan_.first_batch == 0) {
      for (int cell = thread; cell < plan_.cells; cell += threads) grid_[cell] = {};
    }
    for (int slot = thread; slot < copies_ * held(); slot += threads) clear(slot);

    const int sources = plan_.job.layers.sources;
    const int batches = delay_batches(sources);
    const int first_batch = start_of_part(part, plan_.job.parts, batches) + plan_.first_batch;
    const int last_batch = std::min(start_of_part(part + 1, plan_.job.parts, batches),
                                    first_batch + batches_per_launch);
    for (int start = 0; start < reached_; start += stretch_) {
      for (int batch = first_batch; batch < last_batch; ++batch) {
        const int first = batch * sources_per_delay_batch;
        const int last = std::min(first + sources_per_delay_batch, sources);
        __syncthreads();  // The slots are clear.
        for (int source = first + thread; source < last; source += threads) add(source, start);
        __syncthreads();
        const auto quantum = static_cast<Real>(plan_.quanta[layer_ * batches + batch]);
        for (int cell = thread; cell < std::min(held(), plan_.cells); cell += threads) {
          unload(cell, start, quantum);
        }
      }
    }
  }

 private:
  struct Place {
    int cell;
    Real offset;  ///< From -1/2 to 1/2.
  };

  __device__ double longest_path(const Cosines& size) const {
    return std::abs(row_.u * size.l) + std::abs(row_.v * size.m) +
           std::abs(row_.w * size.n_minus_1);
  }

  __device__ Place place_of(double path) const {
    constexpr double rounder = 0x1.8p52;
    const double turns = fraction_of_product(path, plan_.step);
    const double cells = plan_.cells;
    const double nearest = std::fma(turns, cells, rounder);
    return {wrapped(__double2loint(nearest)),
            static_cast<Real>(std::fma(turns, cells, rounder - nearest))};
  }

  /// For a cell within one period of the grid.
  __device__ int wrapped(int cell) const {
    return cell < 0 ? cell + plan_.cells : cell >= plan_.cells ? cell - plan_.cells : cell;
  }

  /// The cells in shared memory: a stretch and its margins.
  __device__ int held() const { return stretch_ + 2 * plan_.wing; }

  __device__ void clear(int slot) const {
    real_.clear(slot);
    imag_.clear(slot);
  }

  /// The hot loop's body.
  __device__ void add(int source, int start) const {
    const SourceTerm<Real> seen(plan_.job.layers, row_, layer_, node_, source);
    const auto [cell, t] = place_of(seen.path);
    const int held_cell = wrapped(cell - origin_) - start;
    if (held_cell < 0 || held_cell >= stretch_) return;

    const double turns = fraction_of_product(seen.path, plan_.carrier);
    Complex<Real> value;
    if constexpr (std::is_same_v<Real, float>) {
      value = seen.amplitude * fine_phasor(phase_of(turns) + seen.dither);
    } else {
      value = seen.amplitude * phasor_of_turns(turns);
    }
    // Up to half a quantum, so that equal values are not all rounded the same way.
    const Real nudge = static_cast<Real>(static_cast<std::int16_t>(seen.dither)) * 0x1p-16F;
    const int middle = (held_cell + plan_.wing) * copies_ + (source & (copies_ - 1));
    const auto add_to = [&](int slot, Real weight) {
      real_.add(slot, std::fma(weight, value.real, nudge));
      imag_.add(slot, std::fma(weight, value.imag, nudge));
    };

    const Real t_squared = t * t;
#pragma unroll
    for (int tap = 0; tap < most_taps; ++tap) {
      if (tap > plan_.wing) break;
      constexpr int highest = Spreading<Real>::terms - 2;
      Real even = plan_.taps[tap][highest];
      Real odd = plan_.taps[tap][highest + 1];
#pragma unroll
      for (int power = highest - 2; power >= 0; power -= 2) {
        even = std::fma(even, t_squared, plan_.taps[tap][power]);
        odd = std::fma(odd, t_squared, plan_.taps[tap][power + 1]);
      }
      add_to(middle + tap * copies_, tap == 0 ? even : std::fma(odd, t, even));
      if (tap > 0) add_to(middle - tap * copies_, std::fma(odd, -t, even));
    }
  }

  /// Moves a cell's copies to the grid, with those of a margin that wraps round on to it.
  __device__ void unload(int held_cell, int start, Real quantum) const {
    Integer real = 0;
    Integer imag = 0;
    for (int each = held_cell; each < held(); each += plan_.cells) {
      for (int copy = 0; copy < copies_; ++copy) {
        // Neighbouring threads start at different copies, and so in different banks.
        const int slot = each * copies_ + ((copy + each * copies_ / warp_threads) & (copies_ - 1));
        real += real_[slot];
        imag += imag_[slot];
        clear(slot);
      }
    }
    if (real == 0 && imag == 0) return;
    using Signed = std::make_signed_t<Integer>;
    int place = start + held_cell - plan_.wing;
    if (plan_.comb.taps > 0) {
      place -= reached_ / 2;
      quantum *=
          static_cast<Real>(plan_.comb.corrections[std::min(std::abs(place), plan_.cells / 4)]);
    } else {
      place += origin_;
    }
    Complex<Real>& cell = grid_[(place + plan_.cells) % plan_.cells];
    cell = {std::fma(static_cast<Real>(static_cast<Signed>(real)), quantum, cell.real),
            std::fma(static_cast<Real>(static_cast<Signed>(imag)), quantum, cell.imag)};
  }

  const Spreading<Real>& plan_;
  Baseline row_;
  int layer_;
  Channel node_;
  Counters<Real> real_;  ///< [cell][copy]
  Counters<Real> imag_;
  Complex<Real>* grid_;
  int origin_;  ///< The first cell that the row's delays can reach.
  int reached_;
  int stretch_;
  int copies_ = 1;
};

template <typename Real>
__global__ void __launch_bounds__(delay_threads, sizeof(Real) == 4 ? resident_spreaders : 1)
    spread_rows(const Spreading<Real> plan) {
  const Chunk& chunk = plan.job.chunk;
  const int layers = chunk.planes * plan.job.layers.rank;
  const int grid = plan.job.first_grid + static_cast<int>(blockIdx.x);
  const int layer = grid / plan.job.parts;
  const Baseline row = chunk.baselines[layer / layers];
  if (chunk.wants(layer / layers, row) && !row.zero())
    RowSpreader<Real>(plan, row, layer % layers).spread(grid % plan.job.parts);
}

template <typename Real>
void enqueue_spreading_in(const DelayJob& job, const DelayView& axis, const SpreadingKernel& kernel,
                          const Stream& stream) {
  const int sources = job.layers.sources;
  // Every copy has to be cleared and read, which a few sources would not repay.
  const int most_copies =
      std::min(static_cast<int>(std::bit_floor(1U + sources / 16)), warp_threads);
  const int slots =
      std::min((axis.cells + 2 * axis.wing) * most_copies, int{Spreading<Real>::most_slots});
  Spreading<Real> plan = {axis, job, slots, most_copies};
  for (int tap = 0; tap <= axis.wing; ++tap) {
    for (int power = 0; power < kernel.terms(); ++power) {
      plan.taps.at(tap).at(power) = static_cast<Real>(kernel.coefficient(axis.wing + tap, power));
    }
  }
  const unsigned warps = blocks_for(std::max(sources, axis.cells / 8), warp_threads);
  const LaunchShape grid = {static_cast<unsigned>(job.grid_count),
                            std::min<unsigned>(warps * warp_threads, delay_threads),
                            slots * sizeof(Complex<Real>)};
  const auto longest_part = static_cast<int>(blocks_for(delay_batches(sources), job.parts));
  for (; plan.first_batch < longest_part; plan.first_batch += batches_per_launch) {
    launch("the launch of spread_rows", spread_rows<Real>, grid, plan, stream);
  }
}

struct Weighing : DelayJob, DelayView {};

/// One of the run's channels, from one transformed grid.
template <typename Real>
__device__ Complex<double> channel_of(const Weighing& job, int grid, int channel) {
  const Complex<Real>* const cells =
      reinterpret_cast<const Complex<Real>*>(job.chunk.work) + grid * job.cells;
  Complex<Real> value = {};
  if (job.comb.taps == 0)
    value = cells[channel - job.carrier_channel + (channel < job.carrier_channel ? job.cells : 0)];
  for (int tap = 0; tap < job.comb.taps; ++tap) {
    const Real weight =
        static_cast<const Real*>(job.comb.weights)[tap * job.layers.run_channels + channel];
    const Complex<Real> point = cells[(job.comb.first_taps[channel] + tap) & (job.cells - 1)];
    value = {std::fma(weight, point.real, value.real), std::fma(weight, point.imag, value.imag)};
  }
  return {value.real, value.imag};
}

/// A thread takes one channel of one plane of one row, and those of its grids that are in the job.
__global__ void __launch_bounds__(delay_threads) weigh_grids(const Weighing job) {
  const Chunk& chunk = job.chunk;
  const LayerView& layers = job.layers;
  const int grids = layers.rank * job.parts;
  const int spectrum = job.first_grid / grids + global_thread() / chunk.channels;
  const int own_grid = spectrum * grids - job.first_grid;
  if (own_grid >= job.grid_count) return;
  const int row = spectrum / chunk.planes;
  const int plane = spectrum % chunk.planes;
  const Baseline baseline = chunk.baselines[row];
  if (!chunk.wants(row, baseline)) return;

  const int channel = global_thread() % chunk.channels;
  const int in_run = static_cast<int>(chunk.first_channel - job.first_channel) + channel;
  Complex<double> sum = {};
  for (int grid = std::max(-own_grid, 0); grid < std::min(job.grid_count - own_grid, grids);
       ++grid) {
    const int node = grid / job.parts;
    Complex<double> value = {};
    if (baseline.zero()) {
      value.real = grid % job.parts == 0 ? job.totals[plane * layers.rank + node] : 0;
    } else {
      value = layers.in_float ? channel_of<float>(job, own_grid + grid, in_run)
                              : channel_of<double>(job, own_grid + grid, in_run);
    }
    const double weight = layers.curves[node * layers.run_channels + in_run];
    sum = {std::fma(weight, value.real, sum.real), std::fma(weight, value.imag, sum.imag)};
  }
  if (job.comb.taps > 0) {
    sum = sum * phasor_of_turns(fraction_of_product(
                    middle_cell(job, baseline) * job.comb.cell_metres, job.comb.offsets[in_run]));
  }
  const double scale = baseline.zero() ? 1 : layers.unit * job.corrections[in_run];
  contribute(chunk.sum(row, channel, plane), {scale * sum.real, scale * sum.imag},
             chunk.adds || own_grid < 0);
}

}  // namespace

int delay_parts(const Chunk& chunk, const LayerView& layers) {
  const int grids = chunk.rows * chunk.planes * layers.rank;
  const auto wanted =
      static_cast<int>(blocks_for(chunk.multiprocessors * resident_spreaders, grids));
  return std::min(wanted, delay_batches(layers.sources));
}

void enqueue_spreading(const DelayJob& job, const DelayView& axis, const SpreadingKernel& kernel,
                       const Stream& stream) {
  if (job.layers.in_float) return enqueue_spreading_in<float>(job, axis, kernel, stream);
  enqueue_spreading_in<double>(job, axis, kernel, stream);
}

void enqueue_weighing(const DelayJob& job, const DelayView& axis, const Stream& stream) {
  const int grids = job.layers.rank * job.parts;
  const int spectra = (job.first_grid + job.grid_count - 1) / grids - job.first_grid / grids + 1;
  launch("the launch of weigh_grids", weigh_grids,
         {blocks_for(spectra * job.chunk.channels, delay_threads), delay_threads},
         Weighing{job, axis}, stream);
}

}  // namespace skymodel::cuda
