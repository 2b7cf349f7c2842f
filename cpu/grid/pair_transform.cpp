#include "cpu/grid/pair_transform.hpp"

#include <algorithm>

#include <omp.h>

#include "core/base/arithmetic.hpp"

namespace skymodel::cpu {
namespace {

template <typename Real>
std::complex<Real>* complex_in(AlignedArray<Real>& parts) {
  return reinterpret_cast<std::complex<Real>*>(parts.data());
}

}  // namespace

template <typename Real>
PairTransform<Real>::Axis::Axis(const GridDesign& design, int axis, const Isa& isa)
    : size(design.fft_sizes[axis]),
      stride(size + group),
      half(design.sky_half[axis]),
      sky(design.sky_side(axis)),
      fft(size, isa) {
  const std::vector<double> outwards = design.fft_corrections(axis);
  const auto period = static_cast<std::ptrdiff_t>(size);
  for (std::ptrdiff_t wave = 1 - std::ssize(outwards); wave < std::ssize(outwards); ++wave) {
    // The transform of pixels repeats, and a grid may reach beyond its period.
    places.push_back(static_cast<std::uint32_t>((wave % period + period) % period));
    places_out.push_back(static_cast<std::uint32_t>(fft.place_of(places.back())));
    corrections.push_back(static_cast<Real>(outwards[std::abs(wave)]));
  }
}

template <typename Real>
PairTransform<Real>::PairTransform(const UvwGrid<Real>& grid, std::size_t sky_scratch,
                                   const Cores& cores, const Decomposition& slabs)
    : design_(grid.design),
      slab_(grid.slab),
      u_(design_, 0, cores.isa),
      v_(design_, 1, cores.isa),
      matrix_(slab_.whole() ? DistributedMatrix{zeroed_pages(slab_.scratch_cells * sizeof(Complex))}
                            : slabs.make_matrix(v_.sky, slab_.all_groups, group * sizeof(Complex))),
      between_(static_cast<Complex*>(matrix_.cells.get())),
      threads_(std::min<std::size_t>(cores.threads, divide_up(v_.sky, 32)),
               {AlignedArray<double>(sky_scratch), AlignedArray<Real>(2 * u_.size),
                AlignedArray<Real>(2 * group * v_.stride),
                AlignedArray<Real>(2 * std::max(u_.size, v_.size)),
                AlignedArray<Real>(2 * std::max(u_.size, group * v_.stride))}) {}

template <typename Real>
template <typename Work>
void PairTransform<Real>::in_parallel(std::size_t count, int chunk, Work work) {
  const auto threads = static_cast<int>(threads_.size());
#pragma omp parallel for schedule(dynamic, chunk) num_threads(threads)
  for (std::size_t index = 0; index < count; ++index) work(index, threads_[omp_get_thread_num()]);
}

template <typename Real>
template <typename Visit>
void PairTransform<Real>::visit_cells(std::size_t first, const WPlanePair<Real>& pair,
                                      Visit visit) const {
  const std::size_t columns = slab_.columns;
  const std::size_t count = std::min(group, columns - first);
  const std::size_t rows = design_.side(1);
  const std::size_t row_size = slab_.row_size;
  const std::size_t waves = v_.places.size();
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t ahead = std::min(row + 12, rows - 1) - row;
    Complex* const cells = reinterpret_cast<Complex*>(pair.w_plane) + row * row_size + first;
    __builtin_prefetch(cells + ahead * row_size, 1);
    for (std::size_t column = 0; column < count; ++column) {
      visit(cells[column], column, waves - rows + row, false);
    }
    if (pair.mirror == nullptr) continue;
    Complex* const opposite =
        reinterpret_cast<Complex*>(pair.mirror) + row * row_size + columns - 1 - first;
    __builtin_prefetch(opposite + ahead * row_size - (count - 1), 1);
    for (std::size_t column = 0; column < count; ++column) {
      visit(*(opposite - column), column, rows - 1 - row, true);
    }
  }
}

template <typename Real>
void PairTransform<Real>::forward_row(std::size_t row, const std::complex<double>* cells,
                                      Thread& own) {
  const auto* const parts = reinterpret_cast<const double*>(cells);
  const auto narrow = [](double part) { return static_cast<Real>(part); };
  std::transform(parts, parts + 2 * u_.half, &own.row[2 * (u_.size - u_.half)], narrow);
  std::transform(parts + 2 * u_.half, parts + 2 * u_.sky, own.row.data(), narrow);
  u_.fft(own.row.data(), own.scratch.data(), own.out.data());
  const Complex* const waves = complex_in(own.out);
  for (std::size_t first = 0; first < u_.places.size(); first += group) {
    Complex* const to = &in_rows(row, first);
    for (std::size_t column = first; column < std::min(first + group, u_.places.size()); ++column) {
      to[column - first] = waves[u_.places_out[column]] * u_.corrections[column];
    }
  }
}

template <typename Real>
void PairTransform<Real>::forward_columns(std::size_t first, const WPlanePair<Real>& pair,
                                          Thread& own) {
  const std::size_t stride = v_.stride;
  for (std::size_t row = 0; row < v_.sky; ++row) {
    const Complex* const from = in_columns(row, first);
    Complex* const to = complex_in(own.columns) + v_.place_of_sky(row);
    for (std::size_t column = 0; column < group; ++column) to[column * stride] = from[column];
  }
  for (std::size_t column = 0; column < group; ++column) {
    v_.fft(&own.columns[2 * column * stride], own.scratch.data(), &own.out[2 * column * stride]);
  }
  const Complex* const waves = complex_in(own.out);
  visit_cells(first, pair, [&](Complex& cell, std::size_t column, std::size_t wave, bool mirrored) {
    const Complex value = waves[column * stride + v_.places_out[wave]] * v_.corrections[wave];
    cell = mirrored ? std::conj(value) : value;
  });
}

template <typename Real>
void PairTransform<Real>::transform_sky(const SkyRows& sky, const WPlanePair<Real>& pair) {
  const std::size_t strips =
      threads_.size() == 1 ? 1 : std::min(4 * threads_.size(), divide_up(slab_.rows, 32));
  const auto start_of = [&](std::size_t strip) {
    return slab_.first_row + slab_.rows * strip / strips;
  };
  in_parallel(strips, 1, [&](std::size_t strip, Thread& own) {
    sky.give(pair.layer, pair.w, {start_of(strip), start_of(strip + 1) - start_of(strip)},
             own.sky.data(), [&](std::size_t row, const std::complex<double>* cells) {
               forward_row(row, cells, own);
             });
  });
  matrix_.to_columns();
  in_parallel(divide_up(slab_.columns, group), 4,
              [&](std::size_t index, Thread& own) { forward_columns(index * group, pair, own); });
}

template <typename Real>
void PairTransform<Real>::adjoint_columns(std::size_t first, const WPlanePair<Real>& pair,
                                          Thread& own) {
  const std::size_t stride = v_.stride;
  Complex* const waves = complex_in(own.columns);
  std::fill_n(waves, group * stride, 0);
  visit_cells(first, pair, [&](Complex& cell, std::size_t column, std::size_t wave, bool mirrored) {
    waves[column * stride + v_.places[wave]] +=
        (mirrored ? std::conj(cell) : cell) * v_.corrections[wave];
  });
  for (std::size_t column = 0; column < group; ++column) {
    v_.fft(&own.columns[2 * column * stride], own.scratch.data(), &own.out[2 * column * stride]);
  }
  for (std::size_t row = 0; row < v_.sky; ++row) {
    const Complex* const from = complex_in(own.out) + v_.fft.place_of(v_.place_of_sky(row));
    Complex* const to = in_columns(row, first);
    for (std::size_t column = 0; column < group; ++column) to[column] = from[column * stride];
  }
}

template <typename Real>
void PairTransform<Real>::adjoint_row(std::size_t row, const Take& take, Thread& own) {
  Complex* const line = complex_in(own.row);
  std::fill_n(line, u_.size, 0);
  for (std::size_t column = 0; column < u_.places.size(); ++column) {
    line[u_.places[column]] += in_rows(row, column) * u_.corrections[column];
  }
  u_.fft(own.row.data(), own.scratch.data(), own.out.data());
  for (std::size_t cell = 0; cell < u_.sky; ++cell)
    line[cell] = complex_in(own.out)[u_.fft.place_of(u_.place_of_sky(cell))];
  take(row, line, own.sky.data());
}

template <typename Real>
void PairTransform<Real>::gather(const WPlanePair<Real>& pair, const Take& take) {
  in_parallel(divide_up(slab_.columns, group), 4,
              [&](std::size_t index, Thread& own) { adjoint_columns(index * group, pair, own); });
  matrix_.to_rows();
  in_parallel(slab_.rows, 16,
              [&](std::size_t row, Thread& own) { adjoint_row(slab_.first_row + row, take, own); });
}

template class PairTransform<float>;
template class PairTransform<double>;

}  // namespace skymodel::cpu
