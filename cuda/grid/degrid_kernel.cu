// Reading and writing a grid, a thread to a sample. Neighbouring threads take neighbouring
// channels, whose cubes of cells mostly overlap, so the caches serve most of the loads.

#include <stdexcept>

#include "cuda/grid/taps.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/terms/layers.cuh"

namespace skymodel::cuda {
namespace {

constexpr int grid_threads = 128;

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
  __device__ Stencil(const UvwGridView& grid, const GridLine& line, double per_metre)
      : grid_(grid),
        u_(grid.u, line.start[0], line.slope[0], per_metre),
        v_(grid.v, line.start[1], line.slope[1], per_metre),
        w_(grid.w, line.start[2], line.slope[2], per_metre) {}

  /// Calls `visit(cells, their weights, weight of the row)` for each row that is held.
  template <typename Visit>
  __device__ void visit_cells(int layer, Visit visit) const {
    std::array<Real, Width> along_u = {};
#pragma unroll
    for (int tap = 0; tap < Width; ++tap) {
      if (tap < grid_.u.taps.width) along_u[tap] = weight_of(grid_.u.taps, tap, u_.t);
    }
    for (int plane = 0; plane < grid_.w.taps.width; ++plane) {
      const std::ptrdiff_t start = grid_.start_of(layer, w_.first + plane);
      if (start < 0) continue;
      const Real along_w = weight_of(grid_.w.taps, plane, w_.t);
      for (int row = 0; row < grid_.v.taps.width; ++row) {
        const Real weight = along_w * weight_of(grid_.v.taps, row, v_.t);
        Complex<Real>* const cells = static_cast<Complex<Real>*>(grid_.cells) + start +
                                     (v_.first + row) * grid_.row_size + u_.first;
        visit(cells, along_u, weight);
      }
    }
  }

 private:
  const UvwGridView& grid_;
  AxisPlace<Real> u_;
  AxisPlace<Real> v_;
  AxisPlace<Real> w_;
};

/// What a line's sample of the grid is multiplied by.
__device__ inline Complex<double> factor_of(const GridLine& line, double centre_path,
                                            double per_metre) {
  const Complex<double> phasor = phasor_of_turns(fraction_of_product(centre_path, per_metre) +
                                                 std::fma(line.path, per_metre, line.turns));
  return {line.weight * phasor.real, line.weight * phasor.imag};
}

struct DegridJob {
  Chunk chunk;
  UvwGridView grid;
  SpectraView spectra;
};

template <typename Real, int Width>
__device__ Complex<double> interpolated(const UvwGridView& grid, int layer, const GridLine& line,
                                        double per_metre) {
  Complex<Real> total = {};
  Stencil<Real, Width>(grid, line, per_metre)
      .visit_cells(layer, [&](const Complex<Real>* cells, const auto& along_u, Real weight) {
        Complex<Real> sum = {};
#pragma unroll
        for (int tap = 0; tap < Width; ++tap) {
          if (tap < grid.u.taps.width) add_scaled(sum, along_u[tap], cells[tap]);
        }
        add_scaled(total, weight, sum);
      });
  return {total.real, line.mirrored ? -total.imag : total.imag};
}

template <typename Real, int Width>
__global__ void __launch_bounds__(grid_threads, 2) degrid_samples(const DegridJob job) {
  const auto& [chunk, grid, spectra] = job;
  const int row = global_thread() / chunk.channels;
  if (row >= chunk.rows) return;
  const Baseline baseline = chunk.baselines[row];
  if (!baseline.usable() || !grid.reach->admit(baseline)) return;

  const int channel = global_thread() % chunk.channels;
  const int own = static_cast<int>(chunk.first_channel - spectra.first_channel) + channel;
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
    const double centre_path = grid.reach->box.centre_path(baseline);
    const double envelope =
        power_of_two(-spectra.envelope_power * radius_squared(baseline, spectra.envelope) *
                     per_metre * per_metre);
    grid.reach->visit_lines(baseline, spectra.channels[own].width, [&](const GridLine& line) {
      Complex<double> value = {};
      for (int node = 0; node < rank; ++node) {
        add_scaled(value, job.spectra.curves[own + node * job.spectra.channel_count],
                   interpolated<Real, Width>(job.grid, plane * rank + node, line, per_metre));
      }
      add_scaled(sum, envelope, value * factor_of(line, centre_path, per_metre));
    });
  }
  contribute(chunk.sum(row, channel, plane), sum, chunk.adds);
}

struct MaskingJob {
  Chunk chunk;
  const GridReach* reach;
};

__global__ void __launch_bounds__(grid_threads) mask_gridded_rows(const MaskingJob job) {
  const int row = global_thread();
  if (row >= job.chunk.rows) return;
  const Baseline baseline = job.chunk.baselines[row];
  job.chunk.row_flags[row] = baseline.usable() && job.reach->admit(baseline);
}

struct GriddingJob {
  WeightedView samples;
  UvwGridView grid;
};

constexpr int most_grid_taps = 16;

__global__ void __launch_bounds__(grid_threads, 2) add_to_cells(const GriddingJob job) {
  const WeightedView& samples = job.samples;
  const int row = global_thread() / samples.channel_count;
  if (row >= samples.rows) return;
  const Complex<double> sample = samples.values[global_thread()];
  if (sample.real == 0 && sample.imag == 0) return;

  const Baseline baseline = samples.baselines[row];
  const double per_metre = samples.channels[global_thread() % samples.channel_count].per_metre;
  const double centre_path = job.grid.reach->box.centre_path(baseline);
  job.grid.reach->visit_lines(baseline, 0, [&](const GridLine& line) {
    Complex<double> value =
        Complex<double>{sample.real, -sample.imag} * factor_of(line, centre_path, per_metre);
    if (line.mirrored) value.imag = -value.imag;
    Stencil<double, most_grid_taps>(job.grid, line, per_metre)
        .visit_cells(0, [&](Complex<double>* cells, const auto& along_u, double weight) {
#pragma unroll
          for (int tap = 0; tap < most_grid_taps; ++tap) {
            if (tap >= job.grid.u.taps.width) break;
            atomicAdd(&cells[tap].real, weight * along_u[tap] * value.real);
            atomicAdd(&cells[tap].imag, weight * along_u[tap] * value.imag);
          }
        });
  });
}

}  // namespace

void enqueue_degridding(const Chunk& chunk, const UvwGridView& grid, const SpectraView& spectra,
                        const Stream& stream) {
  // No accuracy that float keeps needs more.
  constexpr int taps_in_float = 8;
  if (grid.in_float && grid.u.taps.width > taps_in_float)
    throw std::logic_error("a grid in float has too wide a kernel for a GPU");
  auto* const kernel =
      grid.in_float ? degrid_samples<float, taps_in_float> : degrid_samples<double, most_grid_taps>;
  const dim3 blocks(blocks_for(chunk.rows * chunk.channels, grid_threads), chunk.planes);
  launch("the launch of degrid_samples", kernel, {blocks, grid_threads},
         DegridJob{chunk, grid, spectra}, stream);
}

void enqueue_masking(const Chunk& chunk, const UvwGridView& grid, const Stream& stream) {
  launch("the launch of mask_gridded_rows", mask_gridded_rows,
         {blocks_for(chunk.rows, grid_threads), grid_threads}, MaskingJob{chunk, grid.reach},
         stream);
}

void enqueue_gridding(const WeightedView& samples, const UvwGridView& grid, const Stream& stream) {
  launch("the launch of add_to_cells", add_to_cells,
         {blocks_for(samples.rows * samples.channel_count, grid_threads), grid_threads},
         GriddingJob{samples, grid}, stream);
}

}  // namespace skymodel::cuda
