#pragma once

#include "cpu/grid/long_fft.hpp"
#include "cpu/grid/sky_rows.hpp"
#include "cpu/grid/uvw_grid.hpp"

namespace skymodel::cpu {

/// The two-dimensional FFT between the sky and a pair of w-planes. Only the rows that hold some
/// sky, and the columns that the grid has, are transformed. All the slabs of a grid make each call
/// at once, and the one all-to-all lies between the rows and the columns.
template <typename Real>
class PairTransform {
 public:
  /// `sky_scratch` is the numbers that each thread needs for its side of the sky.
  PairTransform(const UvwGrid<Real>& grid, std::size_t sky_scratch, const Cores& cores,
                const Decomposition& slabs);

  void transform_sky(const SkyRows& sky, const WPlanePair<Real>& pair);

  /// Gets a row's number, its cells, and the scratch of the thread that calls it.
  using Take = std::function<void(std::size_t, const std::complex<Real>*, double*)>;

  /// The transpose of `transform_sky`. One object may do either, but not both.
  void gather(const WPlanePair<Real>& pair, const Take& take);

 private:
  using Complex = std::complex<Real>;

  static constexpr std::size_t group = Slab::group;

  struct Axis {
    Axis(const GridDesign& design, int axis, const Isa& isa);

    std::size_t place_of_sky(std::size_t cell) const {
      return cell < half ? size - half + cell : cell - half;
    }

    std::size_t size;
    std::size_t stride;  ///< Between one FFT's numbers and the next's.
    std::size_t half;    ///< Of the sky.
    std::size_t sky;
    LongFft<Real> fft;
    /// For the waves from minus to plus the grid's highest.
    std::vector<std::uint32_t> places = {};
    std::vector<std::uint32_t> places_out = {};  ///< In the FFT's order.
    std::vector<Real> corrections = {};
  };

  struct Thread {
    AlignedArray<double> sky;
    AlignedArray<Real> row;
    AlignedArray<Real> columns;
    AlignedArray<Real> scratch;
    AlignedArray<Real> out;
  };

  /// For a row of the slab, and any column.
  Complex& in_rows(std::size_t row, std::size_t column) {
    return between_[(column / group * slab_.rows + row - slab_.first_row) * group + column % group];
  }
  /// For any row, and a group that starts at a column of the slab.
  Complex* in_columns(std::size_t row, std::size_t first) {
    return &between_[(first / group * v_.sky + row) * group];
  }

  void forward_row(std::size_t row, const std::complex<double>* cells, Thread& own);
  void forward_columns(std::size_t first, const WPlanePair<Real>& pair, Thread& own);
  void adjoint_columns(std::size_t first, const WPlanePair<Real>& pair, Thread& own);
  void adjoint_row(std::size_t row, const Take& take, Thread& own);

  template <typename Work>
  void in_parallel(std::size_t count, int chunk, Work work);

  /// Calls `visit(cell, column of the group, wave along v, mirrored)` for one group's cells.
  template <typename Visit>
  void visit_cells(std::size_t first, const WPlanePair<Real>& pair, Visit visit) const;

  const GridDesign& design_;
  const Slab& slab_;
  Axis u_;
  Axis v_;
  DistributedMatrix matrix_;
  Complex* between_;  ///< [group][row of the sky][column]
  std::vector<Thread> threads_;
};

}  // namespace skymodel::cpu
