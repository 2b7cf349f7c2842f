// Each step is a function of a line and a place in it, and sets one number from all that reach it.
// So no two threads meet, and results repeat.

#include "cuda/grid/pixels.cuh"
#include "cuda/runtime/launch.cuh"
#include "cuda/terms/layers.cuh"

namespace skymodel::cuda {
namespace {

constexpr int line_threads = 128;

/// A transform's arrays, in one precision. Sums are in double.
template <typename Real>
struct Transform : Lines {
  __device__ Complex<Real>& at(int line, int place, const WavesView& axis) const {
    return static_cast<Complex<Real>*>(
        lines)[static_cast<std::ptrdiff_t>(line) * axis.size + place];
  }

  __device__ Complex<Real>& held(int row, int column) const {
    return static_cast<Complex<Real>*>(
        between)[static_cast<std::ptrdiff_t>(row) * (2 * u.highest + 1) + column];
  }

  __device__ static Complex<Real> narrow(Complex<double> value) {
    return {static_cast<Real>(value.real), static_cast<Real>(value.imag)};
  }
};

/// The transform of pixels repeats, and a grid may reach beyond its period.
__device__ inline int place_of(int wave, const WavesView& axis) {
  return (wave % axis.size + axis.size) % axis.size;
}

/// The lowest wave at a place.
__device__ inline int lowest_wave_at(int place, const WavesView& axis) {
  return (place + axis.highest) % axis.size - axis.highest;
}

/// Negative where there is no sky.
__device__ inline int sky_cell_at(int place, const WavesView& axis) {
  return place <= axis.sky_half ? place + axis.sky_half : place - axis.size + axis.sky_half;
}

template <typename Real>
__device__ Complex<Real> corrected(Complex<Real> value, int wave, const WavesView& axis) {
  const auto correction = static_cast<Real>(axis.corrections[wave < 0 ? -wave : wave]);
  return {correction * value.real, correction * value.imag};
}

/// What a pixel is multiplied by on its way to the FFT.
__device__ inline Complex<double> pixel_factor(const FrameView& frame, int row, int cell,
                                               double w) {
  const double depth = depth_of(frame, frame.first_x + cell, frame.rows[row].y);
  const double place = depth * frame.depth_scale;
  const double size = frame.along_x[cell] * frame.along_y[row] *
                      polynomial_at(frame.depth_powers, frame.depth_terms, 2 * place * place - 1);
  const Complex<double> phasor = phasor_of_turns(fraction_of_product(depth, w));
  return {size * phasor.real, size * phasor.imag};
}

__device__ inline bool is_lit(const FrameView& frame, int row, int cell) {
  const std::size_t x = frame.first_x + cell;
  return cell >= 0 && x >= frame.rows[row].first && x <= frame.rows[row].last;
}

template <typename Real>
struct RowsFromPixels : Transform<Real> {
  __device__ void operator()(int line, int place) const {
    const int row = this->first + line;
    const int cell = sky_cell_at(place, this->u);
    const FrameView& frame = pixels.frame;
    Complex<double> value = {};
    if (is_lit(frame, row, cell)) {
      add_scaled(value, flux_of(pixels, frame.first_x + cell, frame.rows[row].y, t),
                 pixel_factor(frame, row, cell, w));
    }
    this->at(line, place, this->u) = this->narrow(value);
  }

  PixelsView pixels;
  double t;
  double w;
};

template <typename Real>
struct RowsFromPoints : Transform<Real> {
  __device__ void operator()(int line, int place) const {
    const int row = this->first + line;
    const int cell = sky_cell_at(place, this->u);
    Complex<double> sum = {};
    for (int down = 0; cell >= 0 && down < points.taps.width && down <= row; ++down) {
      const std::uint32_t end = points.row_starts[row - down + 1];
      for (std::uint32_t point = first_to_reach(cell, points.row_starts[row - down], end);
           point < end && corner_of(point) <= cell; ++point) {
        const int corner = corner_of(point);
        add_scaled(sum,
                   points.amplitudes[point] * weight_of(points.taps, down, points.down[point]) *
                       weight_of(points.taps, cell - corner, points.across[point] - corner),
                   phasor_of_turns(fraction_of_product(points.depth[point], w)));
      }
    }
    this->at(line, place, this->u) = this->narrow(sum);
  }

  __device__ int corner_of(std::uint32_t point) const {
    return static_cast<int>(std::rint(points.across[point]));
  }

  __device__ std::uint32_t first_to_reach(int cell, std::uint32_t low, std::uint32_t high) const {
    while (low < high) {
      const std::uint32_t middle = low + (high - low) / 2;
      const bool short_of_it = corner_of(middle) + points.taps.width <= cell;
      low = short_of_it ? middle + 1 : low;
      high = short_of_it ? high : middle;
    }
    return low;
  }

  PointsView points;
  double w;
};

template <typename Real>
struct RowsFromGaussians : Transform<Real> {
  __device__ void operator()(int line, int place) const {
    const int cell = sky_cell_at(place, this->u);
    this->at(line, place, this->u) =
        this->narrow(cell < 0 ? Complex<double>{} : sum_at(cell, this->first + line));
  }

  __device__ Complex<double> sum_at(int cell, int row) const {
    const int tile =
        row / GaussiansView::tile_height * sky.tiles_across + cell / GaussiansView::tile_width;
    const double correction = sky.along_x[cell] * sky.along_y[row];
    Complex<double> sum = {};
    for (std::uint32_t at = sky.tile_starts[tile]; at < sky.tile_starts[tile + 1]; ++at) {
      const WidenedGaussian& source = sky.sources[sky.members[at]];
      const double dx = cell - source.x;
      const double dy = row - source.y;
      const double off_ridge = dx - source.slant * dy;
      const double exponent =
          source.across_ridge * off_ridge * off_ridge + source.along_ridge * dy * dy;
      if (exponent > sky.cutoff || row % source.row_step != 0) continue;
      add_scaled(sum,
                 correction * sky.amplitudes[sky.members[at]] *
                     power_of_two(-exponent - source.along_w * w * w),
                 phasor_of_turns(fraction_of_product(
                     source.depth + source.tilt_x * dx + source.tilt_y * dy, w)));
    }
    return sum;
  }

  GaussiansView sky;
  double w;
};

template <typename Real>
struct RowsToBetween : Transform<Real> {
  __device__ void operator()(int line, int column) const {
    const int wave = column - this->u.highest;
    this->held(this->first + line, column) =
        corrected(this->at(line, place_of(wave, this->u), this->u), wave, this->u);
  }
};

template <typename Real>
struct ColumnsFromBetween : Transform<Real> {
  __device__ void operator()(int line, int place) const {
    const int row = sky_cell_at(place, this->v);
    this->at(line, place, this->v) =
        row < 0 ? Complex<Real>{} : this->held(row, this->first + line);
  }
};

/// A wave is in the plane, or conjugated in the mirror, or near zero in both.
template <typename Real>
struct PairTransfer : Transform<Real> {
  __device__ Complex<Real>* in_plane(int line, int wave) const {
    return cell_of(pair.plane, wave, this->first + line);
  }
  __device__ Complex<Real>* in_mirror(int line, int wave) const {
    return cell_of(pair.mirror, -wave, 2 * this->u.highest - this->first - line);
  }
  __device__ Complex<Real>* cell_of(void* cells, int wave, int column) const {
    const int row = pair.rows - 1 - this->v.highest + wave;
    if (cells == nullptr || row < 0) return nullptr;
    return static_cast<Complex<Real>*>(cells) + row * pair.row_size + column;
  }

  PairView pair;
};

template <typename Real>
struct ColumnsToPair : PairTransfer<Real> {
  __device__ void operator()(int line, int index) const {
    const int wave = index - this->v.highest;
    const Complex<Real> value =
        corrected(this->at(line, place_of(wave, this->v), this->v), wave, this->v);
    if (Complex<Real>* const cell = this->in_plane(line, wave)) *cell = value;
    if (Complex<Real>* const cell = this->in_mirror(line, wave)) *cell = {value.real, -value.imag};
  }
};

struct ColumnsFromPair : PairTransfer<double> {
  __device__ void operator()(int line, int place) const {
    Complex<double> sum = {};
    for (int wave = lowest_wave_at(place, v); wave <= v.highest; wave += v.size) {
      if (const auto* const cell = in_plane(line, wave)) {
        add_scaled(sum, 1.0, corrected(*cell, wave, v));
      }
      if (const auto* const cell = in_mirror(line, wave)) {
        add_scaled(sum, 1.0, corrected<double>({cell->real, -cell->imag}, wave, v));
      }
    }
    at(line, place, v) = sum;
  }
};

struct ColumnsToBetween : Transform<double> {
  __device__ void operator()(int line, int row) const {
    held(row, first + line) = at(line, place_of(row - v.sky_half, v), v);
  }
};

struct RowsFromBetween : Transform<double> {
  __device__ void operator()(int line, int place) const {
    Complex<double> sum = {};
    for (int wave = lowest_wave_at(place, u); wave <= u.highest; wave += u.size) {
      add_scaled(sum, 1.0, corrected(held(first + line, wave + u.highest), wave, u));
    }
    at(line, place, u) = sum;
  }
};

struct RowsToPixels : Transform<double> {
  __device__ void operator()(int line, int cell) const {
    const int row = first + line;
    if (!is_lit(frame, row, cell)) return;
    pixels[frame.rows[row].y * frame.width + frame.first_x + cell] +=
        (pixel_factor(frame, row, cell, w) * at(line, place_of(cell - u.sky_half, u), u)).real;
  }

  double* pixels;
  FrameView frame;
  double w;
};

template <typename Step>
struct LineStep {
  Step step;
  int length;
};

template <typename Step>
__global__ void __launch_bounds__(line_threads) take_step(const LineStep<Step> job) {
  const int line = global_thread() / job.length;
  if (line < job.step.count) job.step(line, global_thread() % job.length);
}

template <typename Step>
void enqueue_step(const Step& step, int length, const Stream& stream) {
  launch("the launch of take_step", take_step<Step>,
         {blocks_for(step.count * length, line_threads), line_threads},
         LineStep<Step>{step, length}, stream);
}

template <template <typename> class Step, typename... More>
void enqueue_in_precision(const Lines& lines, int length, const Stream& stream, More... more) {
  if (lines.in_float) return enqueue_step(Step<float>{{lines}, more...}, length, stream);
  enqueue_step(Step<double>{{lines}, more...}, length, stream);
}

}  // namespace

void enqueue_rows_from(const PointsView& points, double w, const Lines& rows,
                       const Stream& stream) {
  enqueue_in_precision<RowsFromPoints>(rows, rows.u.size, stream, points, w);
}

void enqueue_rows_from(const GaussiansView& gaussians, double w, const Lines& rows,
                       const Stream& stream) {
  enqueue_in_precision<RowsFromGaussians>(rows, rows.u.size, stream, gaussians, w);
}

void enqueue_rows_from(const PixelsView& pixels, double t, double w, const Lines& rows,
                       const Stream& stream) {
  enqueue_in_precision<RowsFromPixels>(rows, rows.u.size, stream, pixels, t, w);
}

void enqueue_rows_to_between(const Lines& rows, const Stream& stream) {
  enqueue_in_precision<RowsToBetween>(rows, 2 * rows.u.highest + 1, stream);
}

void enqueue_columns_from_between(const Lines& columns, const Stream& stream) {
  enqueue_in_precision<ColumnsFromBetween>(columns, columns.v.size, stream);
}

void enqueue_columns_to(const PairView& pair, const Lines& columns, const Stream& stream) {
  const int waves = 2 * columns.v.highest + 1;
  if (columns.in_float) return enqueue_step(ColumnsToPair<float>{{{columns}, pair}}, waves, stream);
  enqueue_step(ColumnsToPair<double>{{{columns}, pair}}, waves, stream);
}

void enqueue_columns_from(const PairView& pair, const Lines& columns, const Stream& stream) {
  enqueue_step(ColumnsFromPair{{{columns}, pair}}, columns.v.size, stream);
}

void enqueue_columns_to_between(const Lines& columns, const Stream& stream) {
  enqueue_step(ColumnsToBetween{{columns}}, 2 * columns.v.sky_half + 1, stream);
}

void enqueue_rows_from_between(const Lines& rows, const Stream& stream) {
  enqueue_step(RowsFromBetween{{rows}}, rows.u.size, stream);
}

void enqueue_rows_to(double* pixels, const FrameView& frame, double w, const Lines& rows,
                     const Stream& stream) {
  enqueue_step(RowsToPixels{{rows}, pixels, frame, w}, 2 * rows.u.sky_half + 1, stream);
}

}  // namespace skymodel::cuda
