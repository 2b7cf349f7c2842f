#include "mpi/transpose.hpp"

#include <array>

#include "core/base/fail.hpp"
#include "cpu/grid/uvw_grid.hpp"

namespace skymodel::mpi {

FftwMatrix::FftwMatrix(std::ptrdiff_t rows, std::ptrdiff_t columns,
                       std::ptrdiff_t doubles_in_each) {
  constexpr auto equal_runs = FFTW_MPI_DEFAULT_BLOCK;
  const std::array shape = {rows, columns};
  std::array<std::ptrdiff_t, 4> own = {};
  const std::ptrdiff_t doubles =
      fftw_mpi_local_size_many_transposed(2, shape.data(), doubles_in_each, equal_runs, equal_runs,
                                          MPI_COMM_WORLD, own.data(), &own[1], &own[2], &own[3]);
  numbers_ = cpu::zeroed_pages(doubles * sizeof(double));

  auto* const numbers = static_cast<double*>(numbers_.get());
  const auto plan = [&](std::ptrdiff_t from, std::ptrdiff_t to, unsigned layout) {
    return fftw_mpi_plan_many_transpose(from, to, doubles_in_each, equal_runs, equal_runs, numbers,
                                        numbers, MPI_COMM_WORLD, FFTW_ESTIMATE | layout);
  };
  to_columns_.reset(plan(rows, columns, FFTW_MPI_TRANSPOSED_IN));
  to_rows_.reset(plan(columns, rows, FFTW_MPI_TRANSPOSED_OUT));
  if (!to_columns_ || !to_rows_) {
    fail(ErrorKind::system, "FFTW-MPI has no way to transpose {} x {} values", rows, columns);
  }
}

}  // namespace skymodel::mpi
