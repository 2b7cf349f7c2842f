// For each plane of w, the sources are spread on to a fine grid, row by row and in double. Each row
// is transformed as it is finished, and then the columns are, in place. Only the rows that hold
// sources and the columns that are wanted get an FFT.

#include "cpu/lattice.hpp"

#include <algorithm>
#include <numeric>

#include <omp.h>

#include "cpu/fft.hpp"
#include "cpu/tap_tables.hpp"

namespace skymodel::cpu {
namespace {

/// The sources in the order of their rows, with all that is the same for every plane.
struct SortedSky {
  SortedSky(const Sources& sources, const Expansion& expansion, const GridDesign& design) {
    const auto place = [&](const Triple& offset, int axis) {
      return offset[axis] * design.axes[axis].spacing *
                 static_cast<double>(design.fft_sizes[axis]) +
             static_cast<double>(design.sky_half(axis)) - 0.5 * (design.sky_kernel.width() - 1);
    };
    const auto offset_of = [&](std::uint32_t member) {
      return design.box.offset_of(sources.sources[member].direction);
    };
    const auto row_of = [&](const Triple& offset) {
      return static_cast<std::size_t>(std::lround(place(offset, 1)));
    };

    row_starts.resize(2 * design.sky_half(1) + 2);
    for (const std::uint32_t member : expansion.members)
      row_starts[row_of(offset_of(member)) + 1] += 1;
    std::partial_sum(row_starts.begin(), row_starts.end(), row_starts.begin());

    const std::size_t count = expansion.members.size();
    for (auto* each : {&across, &down, &turns, &depth}) each->resize(count + bundle_size);
    amplitudes.resize(expansion.nodes.size() * sources.planes.count, across);
    std::vector<std::size_t> next = row_starts;
    for (const std::uint32_t member : expansion.members) {
      const Triple offset = offset_of(member);
      const std::size_t row = row_of(offset);
      const std::size_t index = next[row]++;
      across[index] = place(offset, 0);
      down[index] = place(offset, 1) - static_cast<double>(row);
      depth[index] = offset[2];
      double correction = design.axes[2].correction(offset[2]);
      for (int axis = 0; axis < 2; ++axis) {
        // The FFT's zero frequency is the lattice's middle point.
        const LatticeAxis& lattice = design.axes[axis];
        turns[index] += lattice.points[lattice.points.size() / 2] * offset[axis];
        correction *= lattice.correction(offset[axis]);
      }
      for (int node = 0; node < expansion.rank(); ++node) {
        const Stokes flux =
            sources.brightness[member].in_band(expansion.nodes[node], sources.terms.data());
        for (int plane = 0; plane < sources.planes.count; ++plane) {
          amplitudes[plane * expansion.rank() + node][index] =
              correction * value_of(flux, sources.planes.stokes[plane]);
        }
      }
    }
  }

  std::vector<std::size_t> row_starts;
  std::vector<double> across, down, turns, depth;
  std::vector<std::vector<double>> amplitudes;  ///< [layer][source]
};

/// From the spread sky along one axis to the lattice's points along it.
template <typename Real>
class AxisTransform {
 public:
  AxisTransform(const GridDesign& design, int axis)
      : size(design.fft_sizes[axis]), half_(design.sky_half(axis)), fft_(size) {
    const std::size_t count = design.axes[axis].points.size();
    const std::size_t middle = count / 2;
    for (std::size_t point = 0; point < count; ++point) {
      const double wave = static_cast<double>(point) - static_cast<double>(middle);
      corrections_.push_back(
          static_cast<Real>(design.sky_kernel.correction(wave / static_cast<double>(size))));
    }
  }

  std::size_t inputs() const { return 2 * half_ + 1; }
  std::size_t outputs() const { return corrections_.size(); }

  /// `in` and `out` may be the same. `scratch` has room for two FFTs' values.
  template <typename Input>
  void operator()(const Input* in, Real* out, Real* scratch) const {
    Real* const waves = scratch + 2 * size;
    std::fill_n(scratch, 2 * size, 0);
    for (std::size_t done = 0, at = (size - half_ % size) % size; done < inputs(); at = 0) {
      const std::size_t count = std::min(inputs() - done, size - at);
      for (std::size_t index = 0; index < 2 * count; ++index)
        scratch[2 * at + index] += static_cast<Real>(in[2 * done + index]);
      done += count;
    }
    fft_(scratch, waves);
    const std::size_t middle = outputs() / 2;
    const auto keep = [&](std::size_t first, std::size_t last, const Real* from) {
      for (std::size_t point = first; point < last; ++point, from += 2) {
        out[2 * point] = from[0] * corrections_[point];
        out[2 * point + 1] = from[1] * corrections_[point];
      }
    };
    keep(0, middle, waves + 2 * (size - middle));
    keep(middle, outputs(), waves);
  }

  std::size_t size;

 private:
  std::size_t half_;
  Fft<Real> fft_;
  std::vector<Real> corrections_;
};

template <typename Real>
class PlaneMaker {
 public:
  PlaneMaker(const Sources& sources, const Expansion& expansion, const GridDesign& design,
             const Isa& isa)
      : design_(design),
        isa_(isa),
        sky_(sources, expansion, design),
        along_u_(design, 0),
        along_v_(design, 1),
        u_taps_(taps(2)),
        v_taps_(taps(1)) {}

  /// One thread's memory.
  struct Scratch {
    AlignedArray<double> ring;  ///< The rows that are being spread on to.
    AlignedArray<Real> columns;
    AlignedArray<Real> fft;
  };

  Scratch scratch() const {
    return {AlignedArray<double>(design_.sky_kernel.width() * ring_row()),
            AlignedArray<Real>(columns_at_once * 2 * design_.side(1)),
            AlignedArray<Real>(4 * std::max(along_u_.size, along_v_.size))};
  }

  void make(std::size_t layer, double w, Real* plane, Scratch& scratch) const {
    const int width = design_.sky_kernel.width();
    std::array<double*, tap_lanes> rows = {};
    for (int tap = 0; tap < width; ++tap) rows[tap] = &scratch.ring[tap * ring_row()];
    for (std::size_t row = 0; row < along_v_.inputs(); ++row) {
      spread(row, sky_.amplitudes[layer], w, rows.data());
      along_u_(rows[0], plane + 2 * row * design_.side(0), scratch.fft.data());
      std::fill_n(rows[0], ring_row(), 0);
      std::rotate(rows.begin(), rows.begin() + 1, rows.begin() + width);
    }
    for (std::size_t column = 0; column < along_u_.outputs(); column += columns_at_once) {
      transform_columns(reinterpret_cast<std::complex<Real>*>(plane) + column, scratch);
    }
  }

 private:
  static constexpr std::size_t columns_at_once = 8;

  Taps<double> taps(int copies) const {
    const SpreadingKernel& kernel = design_.sky_kernel;
    return {kernel.width(), kernel.terms(), copies,
            [&](int tap, int power) { return kernel.coefficient(tap, power); }};
  }

  std::size_t ring_row() const { return (2 * along_u_.inputs() / bundle_size + 3) * bundle_size; }

  void spread(std::size_t row, const std::vector<double>& amplitudes, double w,
              double* const* rows) const {
    for (std::size_t first = sky_.row_starts[row]; first < sky_.row_starts[row + 1];
         first += stage_size) {
      const std::size_t count = std::min(stage_size, sky_.row_starts[row + 1] - first);
      isa_.table->spread_sky_row({count, &amplitudes[first], &sky_.turns[first], &sky_.depth[first],
                                  w, &sky_.across[first], &sky_.down[first], u_taps_.table(),
                                  v_taps_.table(), rows});
    }
  }

  void transform_columns(std::complex<Real>* first, Scratch& scratch) const {
    auto* const columns = reinterpret_cast<std::complex<Real>*>(scratch.columns.data());
    const std::size_t row_size = design_.side(0);
    const std::size_t column_size = design_.side(1);
    for (std::size_t row = 0; row < along_v_.inputs(); ++row) {
      __builtin_prefetch(first + std::min(row + 16, column_size - 1) * row_size, 1);
      for (std::size_t index = 0; index < columns_at_once; ++index)
        columns[index * column_size + row] = first[row * row_size + index];
    }
    for (std::size_t index = 0; index < columns_at_once; ++index) {
      Real* const column = &scratch.columns[2 * index * column_size];
      along_v_(column, column, scratch.fft.data());
    }
    for (std::size_t row = 0; row < along_v_.outputs(); ++row) {
      for (std::size_t index = 0; index < columns_at_once; ++index)
        first[row * row_size + index] = columns[index * column_size + row];
    }
  }

  const GridDesign& design_;
  const Isa& isa_;
  SortedSky sky_;
  AxisTransform<Real> along_u_;
  AxisTransform<Real> along_v_;
  Taps<double> u_taps_;
  Taps<double> v_taps_;
};

}  // namespace

template <typename Real>
AlignedArray<Real> tabulate_lattice(const Sources& sources, const Expansion& expansion,
                                    const GridDesign& design, const Cores& cores) {
  const std::vector<double>& ws = design.axes[2].points;
  const std::size_t planes = ws.size() * expansion.rank() * sources.planes.count;
  const std::size_t plane_size = 2 * design.side(0) * design.side(1);
  // The kernel reads whole vectors and a fixed number of rows, and gives the surplus no weight.
  AlignedArray<Real> lattice(planes * plane_size + tap_lanes * (design.side(0) + 1));

  const PlaneMaker<Real> maker(sources, expansion, design, cores.isa);
  std::vector scratch(std::min<std::size_t>(cores.threads, planes), maker.scratch());
#pragma omp parallel for schedule(dynamic) num_threads(static_cast <int>(scratch.size()))
  for (std::size_t plane = 0; plane < planes; ++plane) {
    maker.make(plane / ws.size(), ws[plane % ws.size()], &lattice[plane * plane_size],
               scratch[omp_get_thread_num()]);
  }
  return lattice;
}

template AlignedArray<float> tabulate_lattice(const Sources&, const Expansion&, const GridDesign&,
                                              const Cores&);
template AlignedArray<double> tabulate_lattice(const Sources&, const Expansion&, const GridDesign&,
                                               const Cores&);

}  // namespace skymodel::cpu
