// Reading and writing a lattice, a thread to a sample. Neighbouring threads take neighbouring
// channels, whose cubes of cells mostly overlap, so the caches serve most of the loads.

#include "cuda/kernels/launch.cuh"
#include "cuda/kernels/layers.cuh"
#include "cuda/kernels/taps.cuh"

namespace skymodel::cuda {
namespace {

constexpr int lattice_threads = 128;

template <typename Real>
struct AxisPlace {
  __device__ AxisPlace(const AxisView& axis, double start, double slope, double per_metre) {
    const double p = (std::fma(slope, per_metre, start) - axis.origin) / axis.spacing;
    const double nearest = std::rint(p);
    first = static_cast<int>(nearest);
    t = static_cast<Real>(p - nearest);
  }

  int first;
  Real t;
};

/// The cube of cells about one sample of a line. No more than `Width` are in a row.
template <typename Real, int Width>
class Stencil {
 public:
  __device__ Stencil(const LatticeView& lattice, const GridLine& line, double per_metre)
      : lattice_(lattice),
        u_(lattice.u, line.start[0], line.slope[0], per_metre),
        v_(lattice.v, line.start[1], line.slope[1], per_metre),
        w_(lattice.w, line.start[2], line.slope[2], per_metre) {}

  /// Calls `visit(cells, their weights, weight of the row)` for each row that is held.
  template <typename Visit>
  __device__ void visit_cells(int layer, Visit visit) const {
    std::array<Real, Width> along_u = {};
#pragma unroll
    for (int tap = 0; tap < Width; ++tap) {
      if (tap < lattice_.u.taps.width) along_u[tap] = weight_of(lattice_.u.taps, tap, u_.t);
    }
    for (int plane = 0; plane < lattice_.w.taps.width; ++plane) {
      const std::ptrdiff_t start = lattice_.start_of(layer, w_.first + plane);
      if (start < 0) continue;
      const Real along_w = weight_of(lattice_.w.taps, plane, w_.t);
      for (int row = 0; row < lattice_.v.taps.width; ++row) {
        const Real weight = along_w * weight_of(lattice_.v.taps, row, v_.t);
        Complex<Real>* const cells = static_cast<Complex<Real>*>(lattice_.cells) + start +
                                     (v_.first + row) * lattice_.row_size + u_.first;
        visit(cells, along_u, weight);
      }
    }
  }

 private:
  const LatticeView& lattice_;
  AxisPlace<Real> u_;
  AxisPlace<Real> v_;
  AxisPlace<Real> w_;
};

/// What a line's sample of the lattice is multiplied by.
__device__ inline Complex<double> factor_of(const GridLine& line, double centre_path,
                                            double per_metre) {
  const Complex<double> phasor = phasor_of_turns(fraction_of_product(centre_path, per_metre) +
                                                 std::fma(line.path, per_metre, line.turns));
  return {line.weight * phasor.real, line.weight * phasor.imag};
}

struct Reading {
  Piece piece;
  LatticeView lattice;
  SpectraView spectra;
};

template <typename Real, int Width>
__device__ Complex<double> interpolated(const LatticeView& lattice, int layer, const GridLine& line,
                                        double per_metre) {
  Complex<Real> total = {};
  Stencil<Real, Width>(lattice, line, per_metre)
      .visit_cells(layer, [&](const Complex<Real>* cells, const auto& along_u, Real weight) {
        Complex<Real> sum = {};
#pragma unroll
        for (int tap = 0; tap < Width; ++tap) {
          if (tap < lattice.u.taps.width) add_scaled(sum, along_u[tap], cells[tap]);
        }
        add_scaled(total, weight, sum);
      });
  return {total.real, line.mirrored ? -total.imag : total.imag};
}

template <typename Real, int Width>
__global__ void __launch_bounds__(lattice_threads, 2) read_cells(const Reading job) {
  const auto& [piece, lattice, spectra] = job;
  const int row = global_thread() / piece.channels;
  if (row >= piece.rows) return;
  const Baseline baseline = piece.baselines[row];
  if (!baseline.usable() || !lattice.reach->admit(baseline)) return;

  const int channel = global_thread() % piece.channels;
  const int own = static_cast<int>(piece.first_channel - spectra.first_channel) + channel;
  const double per_metre = spectra.channels[own].per_metre;
  const int plane = static_cast<int>(blockIdx.y);
  const int rank = per_metre == 0 ? 0 : spectra.rank;
  const double* const curves = spectra.curves + own;
  Complex<double> sum = {};
  if (baseline.zero()) {
    for (int node = 0; node < rank; ++node) {
      sum.real += curves[std::ptrdiff_t{node} * spectra.channel_count] *
                  spectra.totals[plane * rank + node];
    }
  } else if (rank > 0) {
    const double centre_path = lattice.reach->box.centre_path(baseline);
    const double envelope =
        power_of_two(-radius_squared(baseline, spectra.envelope) * per_metre * per_metre);
    lattice.reach->visit_lines(baseline, spectra.channels[own].width, [&](const GridLine& line) {
      Complex<double> value = {};
      for (int node = 0; node < rank; ++node) {
        add_scaled(value, job.spectra.curves[own + node * job.spectra.channel_count],
                   interpolated<Real, Width>(job.lattice, plane * rank + node, line, per_metre));
      }
      add_scaled(sum, envelope, value * factor_of(line, centre_path, per_metre));
    });
  }
  contribute(piece.sum(row, channel, plane), sum, piece.adds);
}

struct StrikingOff {
  Piece piece;
  const GridReach* reach;
};

__global__ void __launch_bounds__(lattice_threads) strike_off_rows(const StrikingOff job) {
  const int row = global_thread();
  if (row >= job.piece.rows) return;
  Baseline baseline = job.piece.baselines[row];
  if (baseline.usable() && job.reach->admit(baseline)) baseline.u = NAN;
  job.piece.spare_baselines[row] = baseline;
}

struct Regridding {
  WeightedView samples;
  LatticeView lattice;
};

constexpr int most_lattice_taps = 16;

__global__ void __launch_bounds__(lattice_threads, 2) add_to_cells(const Regridding job) {
  const WeightedView& samples = job.samples;
  const int row = global_thread() / samples.channel_count;
  if (row >= samples.rows) return;
  const Complex<double> sample = samples.values[global_thread()];
  if (sample.real == 0 && sample.imag == 0) return;

  const Baseline baseline = samples.baselines[row];
  const double per_metre = samples.channels[global_thread() % samples.channel_count].per_metre;
  const double centre_path = job.lattice.reach->box.centre_path(baseline);
  job.lattice.reach->visit_lines(baseline, 0, [&](const GridLine& line) {
    Complex<double> value =
        Complex<double>{sample.real, -sample.imag} * factor_of(line, centre_path, per_metre);
    if (line.mirrored) value.imag = -value.imag;
    Stencil<double, most_lattice_taps>(job.lattice, line, per_metre)
        .visit_cells(0, [&](Complex<double>* cells, const auto& along_u, double weight) {
#pragma unroll
          for (int tap = 0; tap < most_lattice_taps; ++tap) {
            if (tap >= job.lattice.u.taps.width) break;
            atomicAdd(&cells[tap].real, weight * along_u[tap] * value.real);
            atomicAdd(&cells[tap].imag, weight * along_u[tap] * value.imag);
          }
        });
  });
}

}  // namespace

void enqueue_reading(const Piece& piece, const LatticeView& lattice, const SpectraView& spectra,
                     const Stream& stream) {
  auto* const kernel = !lattice.in_float          ? read_cells<double, most_lattice_taps>
                       : lattice.u.taps.width > 8 ? read_cells<float, most_lattice_taps>
                                                  : read_cells<float, 8>;
  const dim3 blocks(blocks_for(piece.rows * piece.channels, lattice_threads), piece.planes);
  launch("the launch of read_cells", kernel, {blocks, lattice_threads},
         Reading{piece, lattice, spectra}, stream);
}

void enqueue_striking_off(const Piece& piece, const LatticeView& lattice, const Stream& stream) {
  launch("the launch of strike_off_rows", strike_off_rows,
         {blocks_for(piece.rows, lattice_threads), lattice_threads},
         StrikingOff{piece, lattice.reach}, stream);
}

void enqueue_regridding(const WeightedView& samples, const LatticeView& lattice,
                        const Stream& stream) {
  launch("the launch of add_to_cells", add_to_cells,
         {blocks_for(samples.rows * samples.channel_count, lattice_threads), lattice_threads},
         Regridding{samples, lattice}, stream);
}

}  // namespace skymodel::cuda
